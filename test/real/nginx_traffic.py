"""A varied load for a build of nginx: a master and two workers on loopback, with a reload."""

import contextlib
import http.client
import os
import signal
import socket
import subprocess
import time

CONFIGURATION = """
daemon off;
worker_processes 2;
pid nginx.pid;
events {}
http {
    access_log off;
    types { text/html html; text/plain txt; }
    limit_req_zone $binary_remote_addr zone=requests:1m rate=100000r/s;
    map $arg_size $word { default unknown; 1 small; ~^9+$ large; }
    server {
        listen 127.0.0.1:PORT reuseport;
        root site;
        location /threads/ { alias site/; aio threads; }
        location /gzip/ { alias site/; gzip on; gzip_types text/plain; }
        location /list/ { alias site/; autoindex on; autoindex_format json; }
        location /limited/ { alias site/; limit_req zone=requests burst=1000 nodelay; }
        location /proxy/ { proxy_pass http://127.0.0.1:PORT/; }
        location /denied { deny all; }
        location /map { return 200 "$word $request_method $http_x_name"; }
        location /generation { return 200 GENERATION; }
        location ~ ^/old/(.*)$ { rewrite ^/old/(.*)$ /$1 last; }
        location = /page.html { ssi on; }
    }
}
"""
FILES = {"small.txt": "small\n", "large.txt": "".join(f"line {n}\n" for n in range(20000)),
         "page.html": '<p><!--# include virtual="/small.txt" --></p>'}
REQUESTS = [
    *(("GET", path, {}) for path in (
        "/small.txt", "/large.txt", "/threads/large.txt", "/list/", "/limited/small.txt",
        "/proxy/large.txt", "/denied", "/missing", "/old/small.txt", "/page.html", "/%73mall.txt",
        "/map?size=1", "/../outside")),
    ("HEAD", "/large.txt", {}),
    ("GET", "/large.txt", {"Range": "bytes=100-199"}),
    ("GET", "/small.txt", {"If-Modified-Since": "Thu, 01 Jan 1970 00:16:40 GMT"}),
    ("GET", "/gzip/large.txt", {"Accept-Encoding": "gzip"}),
    ("POST", "/proxy/map?size=99", {"X-Name": "name"}),
    ("DELETE", "/small.txt", {}),
]
ROUNDS = 20
PATIENCE = 60


class Server:
    def __init__(self, folder):
        self.folder, self.requests = folder, 0
        for name in ("site", "logs"):
            (folder / name).mkdir(parents=True)
        for name, text in FILES.items():
            (folder / "site" / name).write_text(text)
            os.utime(folder / "site" / name, (1000, 1000))
        with socket.create_server(("127.0.0.1", 0)) as spare:
            self.port = spare.getsockname()[1]

    def configure(self, generation):
        text = CONFIGURATION.replace("PORT", str(self.port)).replace("GENERATION", generation)
        (self.folder / "nginx.conf").write_text(text)

    def ask(self, requests):
        """The answers, over one connection for as long as the server keeps it."""
        answers = []
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port,
                                                           timeout=PATIENCE)) as connection:
            for method, path, headers in requests:
                connection.request(method, path, b"x" * 100000 if method == "POST" else None,
                                   headers)
                response = connection.getresponse()
                answers.append((response.status, response.read(),
                                [pair for pair in response.getheaders() if pair[0] != "Date"]))
                self.requests += 1 + path.startswith("/proxy/")
        return answers

    def wait_for(self, message, count):
        """Until the error log has said it so many times."""
        log, deadline = self.folder / "logs/error.log", time.monotonic() + PATIENCE
        while not log.exists() or log.read_text().count(message) < count:
            if time.monotonic() > deadline:
                raise RuntimeError(f"nginx never said '{message}': see {log}")
            time.sleep(0.05)


def serve(command, folder):
    """Runs `command`, which ends in nginx's path, in a new folder. Returns the answers, and the
    number of requests that the workers have seen."""
    server = Server(folder)
    server.configure("first")
    requests = [*REQUESTS, ("GET", "/generation", {})]
    master = subprocess.Popen([*command, "-p", folder, "-c", "nginx.conf", "-g",
                               "error_log logs/error.log notice;"])
    try:
        server.wait_for("start worker process ", 2)
        answers = [server.ask(requests) for _ in range(ROUNDS)]
        server.configure("second")
        master.send_signal(signal.SIGHUP)
        server.wait_for("exited with code 0", 2)
        answers += [server.ask(requests) for _ in range(ROUNDS)]
        master.send_signal(signal.SIGQUIT)
        server.wait_for("exited with code 0", 4)
    except BaseException:
        master.terminate()
        raise
    finally:
        status = master.wait()
    if status or "[alert]" in (folder / "logs/error.log").read_text():
        raise RuntimeError(f"nginx failed: see {folder}/logs/error.log")
    return answers, server.requests
