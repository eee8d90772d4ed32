#!/usr/bin/env python3
"""Real verbs without hardware: Debian's kernel in QEMU, with Soft-RoCE devices on veth links.

The guest has no network but its own, sees this machine's files read-only, and shares one scratch folder with it.
softroce/fabric.sh describes its hosts and rails. The first use downloads the kernel into build-guest.

    guest.py SCRATCH 'shape n01 0 tx 2mbit; ranks 1 $FABRICMAP --layers verbs --size 32K --window 4'
"""
import lzma
import os
import re
import select
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

BED = Path(__file__).resolve().parent / "softroce"
TOP = BED.parents[2]
CACHE = TOP / "build-guest"
MODULES = "virtio_pci 9pnet_virtio 9p crc32_generic ib_uverbs rdma_rxe veth bridge sch_htb cls_u32".split()


class Unavailable(Exception):
    """This machine cannot run the guest."""


def kernel_package():
    depends = subprocess.run(["apt-cache", "depends", "linux-image-amd64"], capture_output=True, text=True).stdout
    return re.search(r"Depends: (linux-image-\S+)", depends)


def copy_module(tree, name, into, order):
    """Those that it depends on come first. One that has no file is built in."""
    name = name.replace("-", "_")
    path = next(tree.rglob(name.replace("_", "[-_]") + ".ko*"), None)
    if name in order or not path:
        return
    code = lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes()
    for needed in filter(None, re.search(rb"\0depends=([^\0]*)", code)[1].decode().split(",")):
        copy_module(tree, needed, into, order)
    (into / f"{name}.ko").write_bytes(code)
    order.append(name)


def fetch_kernel():
    subprocess.run(["apt-get", "update", "-qq"], capture_output=True)
    package = kernel_package()
    if not package:
        raise Unavailable("the guest needs Debian's package linux-image-amd64")
    with tempfile.TemporaryDirectory() as folder:
        tree, modules, order = Path(folder), CACHE / "root/modules", []
        subprocess.run(["apt-get", "download", "-qq", package[1]], cwd=tree, check=True, capture_output=True)
        subprocess.run(["dpkg", "-x", *tree.glob("*.deb"), tree], check=True)
        modules.mkdir(parents=True, exist_ok=True)
        for name in MODULES:
            copy_module(tree, name, modules, order)
        (modules / "order").write_text("".join(f"{name}\n" for name in order))
        shutil.copy(next(tree.glob("boot/vmlinuz-*")), CACHE / "vmlinuz")


def make_image():
    for program in "qemu-system-x86_64", "busybox", "cpio", "apt-get":
        if not shutil.which(program):
            raise Unavailable(f"the guest needs {program}")
    if subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip() != "amd64":
        raise Unavailable("the guest runs this machine's programs, and is x86-64")
    if not (CACHE / "vmlinuz").exists():
        fetch_kernel()
    for path in shutil.which("busybox"), BED / "init":
        shutil.copy(path, CACHE / "root")
    subprocess.run("find . | cpio --quiet -o -H newc >../initrd", shell=True, cwd=CACHE / "root", check=True)


class Guest:
    """Boots once, then runs scripts as root in the scratch folder, with softroce/fabric.sh sourced."""

    def __init__(self, scratch, build=TOP / "build-openmpi"):
        make_image()
        self.scratch, self.build = Path(scratch), build
        self.scratch.chmod(0o777)
        share = "local,security_model=none,multidevs=remap,mount_tag="
        # Other work on this machine would otherwise show up as slow links.
        priority = ["nice", "-n", str(-15 - os.nice(0))] if os.geteuid() == 0 else []
        self.qemu = subprocess.Popen(
            [*priority, "qemu-system-x86_64", "-accel", "tcg,thread=single", "-cpu", "Nehalem", "-m", "1536",
             "-nodefaults", "-display", "none", "-serial", "stdio", "-no-reboot", "-nic", "none",
             "-kernel", CACHE / "vmlinuz", "-initrd", CACHE / "initrd",
             "-append", "console=ttyS0 quiet panic=-1 mitigations=off",
             "-virtfs", f"{share}machine,path=/,readonly=on", "-virtfs", f"{share}scratch,path={self.scratch}"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self._await_prompt(300)
        built = self.run("set -e; build_fabric")
        if built.returncode:
            self.close()
            raise RuntimeError(f"the guest has no fabric: {built.stderr}")

    def _await_prompt(self, seconds):
        """Returns the last script's exit status."""
        console, deadline = b"", time.monotonic() + seconds
        while not (prompt := re.search(rb"ready after (\d+)\r?\n", console)):
            waiting = select.select([self.qemu.stdout], [], [], max(0, deadline - time.monotonic()))[0]
            more = self.qemu.stdout.read(65536) if waiting else b""
            if not more:
                self.close()
                raise RuntimeError(f"the guest stopped answering:\n{console.decode(errors='replace')}")
            console += more
        return int(prompt[1])

    def run(self, script, timeout=300):
        (self.scratch / "job").write_text(f"FABRICMAP={self.build}/fabricmap\nsource {BED}/fabric.sh\n{script}\n")
        self.qemu.stdin.write(b"\n")
        status = self._await_prompt(timeout)
        output = ((self.scratch / name).read_text(errors="replace") for name in ("stdout", "stderr"))
        return subprocess.CompletedProcess(script, status, *output)

    def close(self):
        self.qemu.kill()
        self.qemu.communicate()


def main():
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    Path(sys.argv[1]).mkdir(exist_ok=True)
    guest = Guest(Path(sys.argv[1]).resolve())
    try:
        result = guest.run(sys.argv[2], timeout=3600)
    finally:
        guest.close()
    print(result.stdout + result.stderr, end="")
    return result.returncode


if __name__ == "__main__":
    sys.exit(main())
