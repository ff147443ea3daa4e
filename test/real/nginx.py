"""Prunes Debian's nginx for one configuration, and compares it with the same objects under LTO.

nginx is built by its own configure and make. Each server runs on loopback, and gets a list of
requests and seeded corruptions of them, before and after it is told to reload. The responses and
the logs must be the original's. Another configuration must be refused; or, where nginx is
specialised in the default way, served as the original serves it.
"""

import argparse
import json
import os
import random
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import debian
import timing

FLAGS = ["-O2", "-ffunction-sections", "-fdata-sections"]
COMPILE = " ".join([*FLAGS, "-gline-tables-only", "-flto"])
LINK = ["-O2", "-flto", "-fuse-ld=lld", "-Wl,--gc-sections", "-lcrypt", "-lpcre2-8", "-lz"]
DIRECTIVES = ["--allocator=ngx_palloc", "--allocator=ngx_pnalloc",
              "--zeroing-allocator=ngx_pcalloc"]
CONFIGURATION = Path(__file__).parents[2] / "docs/examples/nginx.conf"
LONG_AGO = 1_000_000_000
FILES = {"index.html": "<h1>It works</h1>\n", "404.html": "<h1>Not here</h1>\n", "empty.txt": "",
         "large.txt": "".join(f"line {i}\n" for i in range(30000)), "data.bin": "\0\1\2",
         "files/a b&c.txt": "a\n", "files/caf\N{LATIN SMALL LETTER E WITH ACUTE}.xml": "<a/>\n",
         "files/inner/index.html": "inner\n", "private/secret.txt": "secret\n"}


def request(target, *headers, method="GET", body=""):
    lines = [f"{method} {target} HTTP/1.1", "Host: localhost", *headers, "", body]
    return "\r\n".join(lines).encode()


def requests():
    date = "Sun, 09 Sep 2001 01:46:40 GMT"
    tag = f'"{LONG_AGO:x}-{len(FILES["large.txt"]):x}"'
    targets = ["/", "/index.html", "/empty.txt", "/large.txt", "/data.bin", "/missing", "/files",
               "/files/", "/files/inner", "/files/inner/", "/files/a%20b%26c.txt", "/hello",
               "/hello?name=you&x=1", "/old/page?x=1", "/private/secret.txt", "/a/../index.html",
               "//files/./inner//", "/../x", "/%00", "/%zz", "/index.html/x", "/" + "x" * 300,
               "/" + "y" * 9000, "http://other:80/index.html"]
    headers = ["Range: bytes=5-20", "Range: bytes=-7", "Range: bytes=0-3,100-120",
               "Range: bytes=9999999-", f"If-Modified-Since: {date}", f"If-None-Match: {tag}",
               "If-Unmodified-Since: Sat, 01 Jan 2000 00:00:00 GMT", 'If-Match: "other"',
               f"Range: bytes=1-2\r\nIf-Range: {tag}", "Accept-Encoding: gzip", "Host: again",
               "Authorization: Basic dXNlcjpwYXNz", "Cookie: " + "c" * 3000, "X: " + "x" * 9000,
               "Connection: close", "Content-Length: x", "Transfer-Encoding: other",
               'User-Agent: Mozilla/4.0 (compatible; MSIE 6.0)\r\nReferer: "\x7f']
    return [*map(request, targets), *(request("/large.txt", header) for header in headers),
            *(request("/", method=name) for name in ("HEAD", "PUT", "DELETE", "TRACE", "BREW")),
            request("/hello", "Content-Length: 5", method="POST", body="hello"),
            request("/", "Content-Length: 2", "Expect: 100-continue", method="POST", body="hi"),
            request("/", "Content-Length: 99999999", method="POST"),
            request("/hello", "Transfer-Encoding: chunked", method="POST",
                    body="2\r\nhi\r\n0\r\n\r\n"),
            request("/") + request("/missing") + request("/hello?name=3"),
            b"GET /\r\n", b"GET / HTTP/1.0\r\n\r\n", b"GET / HTTP/2.0\r\n\r\n",
            b"GET / HTTP/1.1\r\n\r\n", b"\x16\x03\x01\x00\x05hello", b"GET /ind"]


def corrupted(count):
    choose, originals = random.Random(1), [each for each in requests() if len(each) < 400]
    for _ in range(count):
        data = bytearray(choose.choice(originals))
        for _ in range(choose.randrange(1, 4)):
            at, other = choose.randrange(len(data)), choose.choice(originals)
            start = choose.randrange(len(other))
            data[at:at + choose.randrange(3)] = other[start:start + choose.randrange(1, 12)]
        yield bytes(data)


def build(options, *modules):
    """The objects, as nginx's own build makes them."""
    def make(scratch):
        tree = shutil.copytree(debian.source("nginx"), scratch / "tree", symlinks=True)
        debian.run(["./configure", f"--with-cc={options.clang}", f"--with-cc-opt={COMPILE}",
                    *(f"--with-{module}_module" for module in modules),
                    "--with-ld-opt=" + " ".join(LINK)], tree)
        # Its link would export every symbol to modules, and so keep all the code.
        debian.run(["sed", "--in-place", "s/-Wl,-E//", "objs/Makefile"], tree)
        debian.run(["make", "--file=objs/Makefile", "binary"], tree)
        return tree / "objs"

    return debian.cached("-".join(["nginx", *modules, Path(options.clang).name]), make)


class Site:
    def __init__(self, folder, configuration=CONFIGURATION, files=FILES):
        self.folder, self.configuration = folder, folder / "conf/nginx.conf"
        self.arguments = ["-p", f"{folder}/"]
        folder.chmod(0o755)
        for name, text in files.items():
            (folder / "html" / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / "html" / name).write_text(text)
        for path in (folder / "html").rglob("*"):
            os.utime(path, (LONG_AGO, LONG_AGO))
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.address = probe.getsockname()
        self.text = configuration.read_text().replace(":8080", f":{self.address[1]}")
        self.other_text = self.text.replace("hello $", "howdy $")
        self.configuration.parent.mkdir()
        self.configuration.write_text(self.text)

    def ask(self, data):
        with socket.create_connection(self.address, timeout=30) as connection:
            connection.sendall(data)
            connection.shutdown(socket.SHUT_WR)
            response = b"".join(iter(lambda: connection.recv(1 << 16), b""))
        return re.sub(rb"\r\nDate: [^\r]*", b"", response)

    def logs(self):
        """Without times and process ids."""
        text = "".join((self.folder / "logs" / name).read_text(errors="replace")
                       for name in ("access.log", "error.log"))
        return re.sub(r"\[\d+/\w+/[^]]*]|(?m:^\d+/\d+/\d+ \S+)|\d+#\d+: (\*\d+ )?", "", text)

    @contextmanager
    def serving(self, program):
        shutil.rmtree(self.folder / "logs", ignore_errors=True)
        (self.folder / "logs").mkdir()
        server = subprocess.Popen([program, *self.arguments], start_new_session=True)
        try:
            wait_for(lambda: workers(server))
            yield server
            server.send_signal(signal.SIGQUIT)
            expect(server.wait(30) == 0, f"{program} did not end well")
        finally:
            if server.poll() is None:
                os.killpg(server.pid, signal.SIGKILL)
            self.configuration.write_text(self.text)


def expect(condition, complaint):
    if not condition:
        sys.exit(complaint)


def wait_for(condition):
    deadline = time.monotonic() + 30
    while not condition():
        expect(time.monotonic() < deadline, "the server did not get there")
        time.sleep(0.02)


def workers(server):
    expect(server.poll() is None, "the server has ended")
    return set(Path(f"/proc/{server.pid}/task/{server.pid}/children").read_text().split())


def observe(site, program, asked):
    with site.serving(program) as server:
        responses = [site.ask(each) for each in asked]
        for number in (signal.SIGHUP, signal.SIGHUP):
            before = workers(server)
            server.send_signal(number)
            wait_for(lambda: workers(server) and not workers(server) & before)
            responses += [site.ask(each) for each in requests()]
        server.send_signal(signal.SIGUSR1)
    return responses, site.logs()


def compare(site, original, program, asked):
    (expected, log), (found, other_log) = (observe(site, each, asked)
                                           for each in (original, program))
    for data, wanted, given in zip(asked + 2 * requests(), expected, found):
        expect(given == wanted, f"{data[:200]} got\n{given[:400]}, not\n{wanted[:400]}\n"
               + other_log[-500:])
    expect(other_log == log, f"the logs differ:\n{other_log[-1000:]}")
    statuses = sorted({each[9:12].decode() for each in found if each.startswith(b"HTTP/")})
    print(f"  the same {len(found)} responses and logs, with statuses {' '.join(statuses)}")


def check_refusals(site, program):
    def is_refused(arguments, what, **variables):
        result = subprocess.run([program, *arguments], capture_output=True, text=True, timeout=30,
                                env={**os.environ, **variables})
        expect(result.returncode == 2 and f"{what} is not as it was" in result.stderr,
               f"{what} was not refused: {result}")

    is_refused([*site.arguments, "-t"], "its command line")
    is_refused(site.arguments, "$NGINX", NGINX="9;")
    site.configuration.write_text(site.other_text)
    is_refused(site.arguments, site.configuration)
    site.configuration.write_text(site.text)
    with site.serving(program) as server:
        site.configuration.write_text(site.other_text)
        server.send_signal(signal.SIGHUP)
        wait_for(lambda: "Operation not permitted" in site.logs())
        expect("specialised for one" in site.logs() and b"hello" in site.ask(request("/hello")),
               "a changed file was not refused on reloading")
    print("  refuses other arguments, variables and files; on reloading, goes on as it was")


def check_fallback(site, program):
    site.configuration.write_text(site.other_text)
    with site.serving(program):
        expect(b"howdy" in site.ask(request("/hello")), "another file was not served")
    print("  serves another configuration")


def analyze(options, site, objects, output, request):
    """Returns the report."""
    run = timing.weighed([options.linewise, "specialize", *objects, *request, "--env", "NGINX",
                          "--argv", " ".join(["nginx", *site.arguments]), "--file",
                          site.configuration, "--cflags", " ".join(FLAGS), "--format=json",
                          "-o", output]).checked()
    report = json.loads(run.output)
    print(f"{output.stem}: {report['analysis']['seconds']:.0f} s of analysis, {run.seconds:.0f} s "
          f"in all, {run.memory >> 20} MB; {report['residual']['instructions']} instructions in "
          f"{report['residual']['functions']} functions")
    return report


def specialize(options, site, objects, name, request):
    analyze(options, site, sorted(objects.rglob("*.o")), site.folder / f"{name}.o", request)
    debian.run([options.clang, f"{name}.o", *LINK, "-o", name], site.folder)
    if options.keep:
        shutil.copy(site.folder / name, options.keep)
    return site.folder / name


def compare_sizes(original, program):
    """Returns the share of the code that is gone."""
    def sizes(path):
        lines = subprocess.check_output(["size", "--format=gnu", path], text=True).splitlines()
        return list(map(int, lines[1].split()[:2]))

    for name, before, after in zip(("code", "data"), sizes(original), sizes(program)):
        print(f"  {name}: {before} bytes with LTO, now {after}: {after / before - 1:+.1%}")
    return 1 - sizes(program)[0] / sizes(original)[0]


def make_parser(documentation):
    parser = argparse.ArgumentParser(description=documentation.partition("\n")[0])
    parser.add_argument("--linewise", type=lambda path: Path(path).resolve(),
                        default="build/bin/linewise")
    parser.add_argument("--clang", default="clang-19")
    return parser


def main():
    parser = make_parser(__doc__)
    parser.add_argument("--only", choices=["pruned", "default"])
    parser.add_argument("--corrupted", type=int, default=3000, help="requests")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="for the servers")
    options = parser.parse_args()
    objects, asked = build(options), [*requests(), *corrupted(options.corrupted)]
    original = objects / "nginx"
    with tempfile.TemporaryDirectory() as scratch:
        site = Site(Path(scratch))
        if options.only != "default":
            program = specialize(options, site, objects, "pruned", ["--prune", *DIRECTIVES])
            saved = compare_sizes(original, program)
            compare(site, original, program, asked)
            check_refusals(site, program)
            expect(saved >= 0.3, "the code is not 30% smaller")
        if options.only != "pruned":
            program = specialize(options, site, objects, "default", [])
            compare_sizes(original, program)
            compare(site, original, program, asked)
            check_fallback(site, program)


if __name__ == "__main__":
    main()
