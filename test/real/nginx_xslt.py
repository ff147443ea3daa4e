"""Unfolds the XPath evaluator in Debian's nginx, libxslt and libxml2 for a stylesheet; times it.

The peer is the same objects under LTO. Each server runs on loopback, and must answer as the peer
does, with that stylesheet and with another in its place. What is timed is the worker's use of the
processor, so that the client and other load do not count.
"""

import http.client
import shutil
import tempfile
import threading
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import debian
import nginx

INPUTS = Path(__file__).resolve().parents[1] / "bench/xslt"
LINK = [*nginx.LINK, "-lm"]
TARGET, NO_LOSS = 1.3, 0.98  # the second allows for noise
REQUESTS = 300


def catalog(count):
    books = (f'<book id="{i}"><title>Title {i}</title><author>Author {i % 7} &amp; son</author>'
             f"<price>{5 + i % 20}.50</price></book>\n" for i in range(count))
    return f'<?xml version="1.0"?>\n<catalog>\n{"".join(books)}</catalog>\n'


FILES = {"timed.xml": catalog(50), "sample.xml": catalog(20), "empty.xml": catalog(0),
         "long.xml": catalog(1000), "broken.xml": catalog(3)[:-20],
         "odd.xml": "<catalog><book><price>x</price><price>99</price></book><book/><a/></catalog>"}


def build_library(options, package, *targets):
    """The objects, as the library's own build makes them."""
    def make(scratch):
        tree = shutil.copytree(debian.source(package), scratch / "tree", symlinks=True)
        debian.run(["./configure", f"CC={options.clang}", f"CFLAGS={nginx.COMPILE}",
                    "--disable-shared", "--without-python", "--without-crypto",
                    "--without-lzma", "--without-zlib"], tree)
        # Debian's patches make the generated files look old.
        tools = [f"{tool}=true" for tool in ("ACLOCAL", "AUTOCONF", "AUTOHEADER", "AUTOMAKE")]
        for target in map(Path, targets):
            debian.run(["make", *tools, target.name], tree / target.parent)
        return tree

    return sorted(debian.cached(f"{package}-{Path(options.clang).name}", make).rglob("*.o"))


def build(options):
    return [*sorted(nginx.build(options, "http_xslt").rglob("*.o")),
            *build_library(options, "libxslt", "libxslt/libxslt.la", "libexslt/libexslt.la"),
            *build_library(options, "libxml2", "libxml2.la")]


class Site(nginx.Site):
    def __init__(self, folder):
        super().__init__(folder, INPUTS / "nginx.conf", FILES)
        self.stylesheet = folder / "site.xsl"
        self.use("table")

    def use(self, stylesheet):
        shutil.copy(INPUTS / f"{stylesheet}.xsl", self.stylesheet)

    def fetch(self, name, count):
        with closing(http.client.HTTPConnection(*self.address, timeout=30)) as connection:
            for _ in range(count):
                connection.request("GET", f"/{name}")
                response = connection.getresponse()
                nginx.expect(b"<h1>" in response.read(), f"{name} was not transformed")

    def answers(self, program):
        with self.serving(program):
            return [self.ask(nginx.request(f"/{name}")) for name in [*FILES, "missing.xml"]]

    def microseconds(self, program):
        """For one request."""
        with self.serving(program) as server:
            self.fetch("timed.xml", 20)
            clock = Path(f"/proc/{nginx.workers(server).pop()}/schedstat")
            before = int(clock.read_text().split()[0])
            self.fetch("timed.xml", REQUESTS)
            return (int(clock.read_text().split()[0]) - before) / REQUESTS / 1000


def link(options, site, name, objects):
    debian.run([options.clang, *objects, *LINK, "-o", name], site.folder)
    return site.folder / name


@contextmanager
def rehearsing(site):
    """Each rehearsal is a server in one process, which gets requests until its time is up."""
    def visit():
        while not is_over.wait(0.1):
            with suppress(OSError, http.client.HTTPException):
                site.fetch("sample.xml", 5)

    is_over, usual = threading.Event(), site.arguments
    site.arguments = [*usual, "-g", "'master_process off;'"]
    (site.folder / "logs").mkdir(exist_ok=True)
    threading.Thread(target=visit).start()
    try:
        yield
    finally:
        site.arguments = usual
        is_over.set()


def unfold(options, site, objects):
    """Each rehearsal compiles the inputs anew, so they are only `main` and the XPath evaluator."""
    inputs = [path for path in objects if path.name in ("nginx.o", "xpath.o")]
    others = [path for path in objects if path not in inputs]
    rest, output = site.folder / "rest.o", site.folder / "unfolded.bc"
    debian.run([options.clang, "-r", "-O0", "-flto", "-fuse-ld=lld", *others, "-o", rest],
               site.folder)
    with rehearsing(site):
        report = nginx.analyze(options, site, inputs, output, [
            "--snapshot", "--interpreter=xmlXPathCompOpEval", "--timeout=3",
            "--file", site.stylesheet, "--file", site.folder / "html/sample.xml",
            f"--libs={rest} -lcrypt -lpcre2-8 -lz"])
    print("  {instructions} steps of XPath, which made {covered} of the {rehearsed} that ran"
          .format(**report["unfolded"]))
    return link(options, site, "unfolded", [output, *others])


def compare(options, site, stylesheet, peer, program):
    """Returns how many times as fast as the peer the program is."""
    site.use(stylesheet)
    nginx.expect(site.answers(program) == site.answers(peer),
                 f"the responses differ with {stylesheet}.xsl")
    rounds = [(site.microseconds(peer), site.microseconds(program)) for _ in range(options.rounds)]
    before, after = map(min, zip(*rounds))
    print(f"{stylesheet}.xsl: the same responses; {before:.0f} microseconds each with LTO, now "
          f"{after:.0f}: {before / after - 1:+.1%} requests a second")
    return before / after


def main():
    parser = nginx.make_parser(__doc__)
    parser.add_argument("--rounds", type=int, default=15)
    options = parser.parse_args()
    objects = build(options)
    with tempfile.TemporaryDirectory() as scratch:
        site = Site(Path(scratch))
        program, peer = unfold(options, site, objects), link(options, site, "peer", objects)
        fixed, other = (compare(options, site, name, peer, program) for name in ("table", "list"))
    nginx.expect(fixed >= TARGET and other >= NO_LOSS, "a target is missed")


if __name__ == "__main__":
    main()
