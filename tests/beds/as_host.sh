#!/bin/sh
# Runs a rank so that NCCL takes it for a host of its own, on the first GPU and over the loopback interface.
# With RENAME set it also gets a host name, n0 and up, which needs root. Rank 1 alone gets SOCKET_MEDDLER.
rank=${OMPI_COMM_WORLD_RANK:-$PMI_RANK}
export NCCL_HOSTID="n$rank" NCCL_SOCKET_IFNAME=lo NCCL_IB_DISABLE=1 NCCL_NET=Socket NCCL_TESTS_DEVICE=0
visible=${CUDA_VISIBLE_DEVICES:-0}
export CUDA_VISIBLE_DEVICES="${visible%%,*}"
if [ "$rank" = 1 ] && [ -n "$SOCKET_MEDDLER" ]; then
    set -- env "LD_PRELOAD=$SOCKET_MEDDLER" "$@"
fi
if [ -n "$RENAME" ]; then
    # shellcheck disable=SC2016
    exec unshare --uts sh -c 'hostname "$NCCL_HOSTID" && exec "$@"' sh "$@"
fi
exec "$@"
