"""Small HTTP servers on loopback: one that a function answers for, and a proxy that makes faults."""

import http.client
import itertools
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

FAULTS = ("drop", "stall", "cut", "503", "lose")


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def serve(self):
        length = int(self.headers.get("Content-Length", 0))
        self.body = self.rfile.read(length)
        if len(self.body) == length:
            self.server.log.append((self.command, self.path, self.headers))
            self.server.answer(self)

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = serve

    def reply(self, status, body=b"", headers=(), cut=False):
        headers = dict(headers)
        self.send_response_only(status)
        if self.command != "HEAD" or "Content-Length" not in headers:
            headers["Content-Length"] = len(body)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body[: len(body) // 2] if cut else body)
        self.server.bytes_sent += len(body)
        self.close_connection |= cut

    def log_message(self, *_):
        pass


class Mock(ThreadingHTTPServer):
    """Calls `answer` with each request's Handler. `log` has each one's method, target and headers."""

    request_queue_size = 128

    def __init__(self, answer, certificate=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.answer, self.log, self.bytes_sent = answer, [], 0
        self.port = self.server_address[1]
        self.url = f"{'https' if certificate else 'http'}://127.0.0.1:{self.port}"
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            self.socket = context.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def handle_error(self, *_):
        """The program may hang up at any moment."""

    def stop(self):
        self.shutdown()
        self.server_close()


class Proxy(Mock):
    """Stands before a port. `rule` sees each request first, and gives None, one of FAULTS or a whole reply.
    "lose" lets the request take effect and loses its reply. Redirects are pointed at the proxy `onward`."""

    def __init__(self, target, onward=None):
        self.target, self.onward, self.rule = target, onward, lambda request: None
        super().__init__(self.relay)

    def relay(self, request):
        fault = self.rule(request)
        if isinstance(fault, tuple):
            return request.reply(*fault)
        if fault == "503":
            return request.reply(503, b"<Error><Code>SlowDown</Code></Error>")
        request.close_connection |= fault in ("drop", "stall", "lose")
        if fault == "stall":
            request.rfile.read()
        if fault in ("drop", "stall"):
            return
        connection = http.client.HTTPConnection("127.0.0.1", self.target)
        try:
            connection.request(request.command, request.path, request.body or None, dict(request.headers))
            reply = connection.getresponse()
            body = reply.read()
        finally:
            connection.close()
        headers = {name.title(): value for name, value in reply.getheaders()
                   if name.lower() != "transfer-encoding"}
        headers.pop("Connection", None)
        if self.onward and "Location" in headers:
            headers["Location"] = f"{self.onward.url}/{headers['Location'].split('/', 3)[3]}"
        if fault != "lose":
            request.reply(reply.status, body, headers, cut=fault == "cut")


def one_in(count):
    """A rule that gives each fault in turn."""
    turns, faults = itertools.count(1), itertools.cycle(FAULTS)
    return lambda request: None if next(turns) % count else next(faults)
