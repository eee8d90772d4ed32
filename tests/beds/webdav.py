"""A real nginx with WebDAV on loopback, with a certificate of its own, that also fails in set ways."""
import contextlib
import socket
import subprocess
import time

TOKEN, PASSWORD = "t0ken-that-must-not-leak", "passw0rd-that-must-not-leak"

CONFIGURATION = """
daemon off; master_process off; pid nginx.pid; error_log error.log;
events {{}}
http {{
    log_format brief '$request_method $request_uri $status';
    access_log access.log brief;
    client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp;
    uwsgi_temp_path temp; scgi_temp_path temp;
    server {{
        listen 127.0.0.1:{plain};
        listen 127.0.0.1:{secure} ssl;
        ssl_certificate certificate.pem; ssl_certificate_key key.pem;
        root files; dav_methods PUT; create_full_put_path on; client_max_body_size 0;
        location /token/ {{ if ($http_authorization != "Bearer {token}") {{ return 401 $http_authorization; }} }}
        location /password/ {{ auth_basic runs; auth_basic_user_file users; }}
        location /signed/ {{ if ($arg_signature != "{password}") {{ return 403; }} }}
        location /strict/ {{ dav_methods PUT MKCOL; create_full_put_path off; }}
        location /broken/ {{ return 500 "$http_authorization $request_uri"; }}
        location /moved/ {{ return 307 /open/elsewhere?$args; }}
    }}
}}
"""


def free_ports(count):
    with contextlib.ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


class WebDav:
    def __init__(self, folder):
        plain, secure = free_ports(2)
        self.folder, self.files, self.certificate = folder, folder / "files", folder / "certificate.pem"
        self.http, self.https = f"http://127.0.0.1:{plain}", f"https://127.0.0.1:{secure}"
        (self.files / "strict").mkdir(parents=True)
        (folder / "users").write_text(f"operator:{{PLAIN}}{PASSWORD}\n")
        (folder / "nginx.conf").write_text(
            CONFIGURATION.format(plain=plain, secure=secure, token=TOKEN, password=PASSWORD))
        subprocess.run(["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-days", "2", "-subj", "/CN=test",
                        "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", "key.pem", "-out", "certificate.pem"],
                       cwd=folder, check=True, capture_output=True)
        self.process = subprocess.Popen(["/usr/sbin/nginx", "-p", folder, "-c", "nginx.conf", "-e", "error.log"])
        while self.process.poll() is None and not (folder / "nginx.pid").exists():
            time.sleep(0.02)
        assert self.process.poll() is None, (folder / "error.log").read_text()
        self.port = plain

    def requests(self, prefix):
        """(method, path, status) of what came for paths that begin so."""
        # nginx logs after it has answered, but before it takes the next request.
        with socket.create_connection(("127.0.0.1", self.port)) as connection:
            connection.sendall(b"GET / HTTP/1.0\r\n\r\n")
            connection.recv(1)
        lines = (line.split() for line in (self.folder / "access.log").read_text().splitlines())
        return [tuple(line) for line in lines if len(line) == 3 and line[1].startswith(prefix)]

    def close(self):
        self.process.terminate()
        self.process.wait()
