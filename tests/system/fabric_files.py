"""Makes up fabrics and mpiGraph runs, and writes them as the real tools do."""
from collections import namedtuple
from dataclasses import dataclass, field

from harness import BUILD, run, succeeded

Plug = namedtuple("Plug", "peer port grade")


@dataclass(eq=False)
class Node:
    name: str
    guid: int
    lid: int
    is_switch: bool
    model: int = 0
    plugs: dict = field(default_factory=dict)
    table: dict = field(default_factory=dict)

    @property
    def id(self):
        """An adapter's node GUID is not its port's."""
        return f'"S-{self.guid:016x}"' if self.is_switch else f'"H-{self.guid - 1:016x}"'

    @property
    def port_guid(self):
        return "" if self.is_switch else f"({self.guid:x}) "


class Fabric:
    """Two levels. Each of `rails` rails has `leaves` leaves of `hosts` hosts, with `uplinks` cables a spine."""

    def __init__(self, leaves=4, hosts=8, spines=2, uplinks=2, rails=1, model=0):
        self.nodes = {}
        for spine in range(spines):
            self.add(f"spine{spine}", True)
        for number in range(rails * leaves):
            leaf = self.add(f"leaf{number}", True)
            for host in range(hosts):
                name = f"n{number % leaves * hosts + host:03} mlx5_{number // leaves}"
                self.join(self.add(name, False, model), leaf)
            for uplink in range(spines * uplinks):
                self.join(leaf, self.nodes[f"spine{uplink // uplinks}"])

    def add(self, name, is_switch, model=0):
        count = len(self.nodes)
        self.nodes[name] = Node(name, 0x2c90300000001 + 16 * count, 2 + 3 * count, is_switch, model)
        return self.nodes[name]

    def those(self, switches):
        return [node for node in self.nodes.values() if node.is_switch == switches]

    @staticmethod
    def join(one, other, grade="4xEDR"):
        near, far = (max(node.plugs, default=0) + 1 if node.is_switch else 1 for node in (one, other))
        one.plugs[near], other.plugs[far] = Plug(other, far, grade), Plug(one, near, grade)

    def unplug(self, name, port=1):
        plug = self.nodes[name].plugs.pop(port)
        del plug.peer.plugs[plug.port]
        return plug.peer

    def degrade(self, name, port, grade):
        """Returns the cable's two ends, as a finding names them."""
        node = self.nodes[name]
        peer, far, _ = node.plugs[port]
        node.plugs[port], peer.plugs[far] = Plug(peer, far, grade), Plug(node, port, grade)
        return sorted([f"0x{node.guid:016x}/{port}", f"0x{peer.guid:016x}/{far}"])

    def choose_routes(self, chance):
        for switch in self.those(True):
            for adapter in self.those(False):
                ways = ([port for port, plug in switch.plugs.items() if plug.peer in wanted]
                        for wanted in ([adapter], [adapter.plugs[1].peer], self.those(True)))
                switch.table[adapter] = chance.choice(next(filter(None, ways)))

    def cables(self):
        return {cable((node.guid, port, node.name), (plug.peer.guid, plug.port, plug.peer.name), plug.grade)
                for node in self.nodes.values() for port, plug in node.plugs.items()}

    def routes(self):
        def hops(node, to):
            port = node.table[to] if node.is_switch else 1
            return [(node.guid, port)] + ([] if node.plugs[port].peer is to else hops(node.plugs[port].peer, to))
        adapters = self.those(False)
        return {(a.guid, b.guid): hops(a, b) for a in adapters for b in adapters if a is not b}

    def records(self):
        """ibnetdiscover"""
        lines = ["#", "# Topology file: generated on Mon Mar  2 10:00:00 2026", "#"]
        for node in self.those(True) + self.those(False):
            lines += ["", "vendid=0x2c9", f"devid={node.model:#x}", f"sysimgguid={node.guid:#x}",
                      f'Switch\t40 {node.id}\t\t# "{node.name}" enhanced port 0 lid {node.lid} lmc 0'
                      if node.is_switch else f'Ca\t1 {node.id}\t\t# "{node.name}"']
            own = "" if node.is_switch else f"lid {node.lid} lmc 0 "
            lines += [f'[{port}]{node.port_guid}\t{peer.id}[{far}]{peer.port_guid}\t\t# {own}"{peer.name}" '
                      f"lid {peer.lid} {grade}" for port, (peer, far, grade) in sorted(node.plugs.items())]
        return "\n".join(lines) + "\n"

    def ports(self):
        """ibnetdiscover -p"""
        def end(node, port):
            return f"{'SW' if node.is_switch else 'CA'} {node.lid:5} {port:2} 0x{node.guid:016x}"
        lines = []
        for node in self.nodes.values():
            lines += [f"{end(node, 99)} 1x SDR{'':36}'{node.name}'"] * node.is_switch
            lines += [f"{end(node, port)} {grade.replace('x', 'x ')} - {end(peer, far)} "
                      f"( '{node.name}' - '{peer.name}' )" for port, (peer, far, grade) in node.plugs.items()]
        return "\n".join(lines) + "\n"

    def tables(self, tool):
        """One text a switch, as `tool` writes it: ibroute, opensm or dump_fts -n."""
        def entry(adapter, port):
            about = f"Channel Adapter portguid 0x{adapter.guid:016x}: '{adapter.name}'"
            return f"0x{adapter.lid:04x} {port:03} " + {"ibroute": f": ({about})", "opensm": f"# {about}"}.get(tool, "")
        place = "DR path slid 0; dlid 0; 0,1,7" if tool == "dump_fts -n" else "Lid 1"
        heading = "" if tool == "opensm" else "  Lid  Out   Destination\n       Port     Info \n"
        return [f"Unicast lids [0x0-0xff] of switch {place} guid 0x{switch.guid:016x} ({switch.name}):\n{heading}"
                + "".join(entry(*item) + "\n" for item in switch.table.items())
                + f"{len(switch.table)} valid lids dumped \n" for switch in self.those(True)]


def cable(one, other, grade):
    return frozenset([one, other]), grade.replace(" ", "")


Traced = namedtuple("Traced", "cables routes levels notes")


def tracer(*paths):
    return run(BUILD / "tests/tracer", *paths)


def trace(*paths):
    """What the readers make of a topology and its routes."""
    traced = Traced(set(), {}, {}, [])
    for kind, *words in (line.split("\t") for line in succeeded(tracer(*paths)).stdout.splitlines()):
        if kind == "cable":
            traced.cables.add(cable(*((int(words[i], 16), int(words[i + 1]), words[i + 2]) for i in (0, 3)), words[6]))
        elif kind == "route":
            hops = (word.split("/") for word in words[2:])
            traced.routes[int(words[0], 16), int(words[1], 16)] = [(int(guid, 16), int(port)) for guid, port in hops]
        elif kind == "switch":
            traced.levels[words[0]] = int(words[2])
        else:
            traced.notes.append(words[0])
    return traced


def mpigraph_text(hosts, rates, fork=False, size=1048576):
    """`rates` is [from][to] in MiB/s. The Send table is too fast, as a real one can be."""
    count = len(hosts)
    labels = [f"{host}:{rank}" for rank, host in enumerate(hosts)]
    lines = ["START mpiGraph v1.5", f"MsgSize\t{size}", "Times\t10", "Window\t30",
             *["Warmup\t0", "Warmup_memory\t0"] * fork, f"Procs\t{count * (1 + fork)}", "",
             *(f"{shift} of {count} ({100 * shift / count:.1f}%)" for shift in range(1, count)), "Gathering results"]
    for title, word, table in ("Send", "to", 2 * rates), ("Recv", "from", rates.T):
        lines += ["", f"{title} max\t{table.max():f}", f"{title} avg\t{table.mean():f}", "",
                  "\t".join([title, *labels, ""])]
        lines += [f"{label} {word}\t" + "".join(f"{rate * (row != column):.3f}\t" for column, rate in enumerate(values))
                  for row, (label, values) in enumerate(zip(labels, table.tolist()))]
    return "\n".join([*lines, "END mpiGraph", ""])


def saved(folder, text, name="input.txt"):
    path = folder / name
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path
