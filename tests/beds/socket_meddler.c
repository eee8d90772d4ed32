/* Preloaded into a rank, this damages from outside the large messages that NCCL receives on its sockets.
 * MEDDLE is:
 *   flip  flip a bit in each
 *   stop  stop the whole process at the first, as a frozen node would
 *   drop  never deliver any, as a dead link would */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

enum { LARGE = 32768 };

ssize_t recv(int fd, void *buf, size_t n, int flags)
{
    const char *order = getenv("MEDDLE");
    if (!order || n < LARGE)
        order = "";
    if (strcmp(order, "stop") == 0)
        raise(SIGSTOP);
    if (strcmp(order, "drop") == 0) {
        errno = EAGAIN;
        return -1;
    }
    ssize_t received = recvfrom(fd, buf, n, flags, NULL, NULL);
    if (received > 0 && strcmp(order, "flip") == 0)
        ((char *)buf)[received - 1] ^= 0x10;
    return received;
}
