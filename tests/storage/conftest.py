import os
import shutil
import socket
import subprocess
import time

import pytest

CONFIGURATION = """
daemon off; master_process off; pid pid; error_log errors;
events {{}}
http {{
    access_log off; root files; client_max_body_size 0; absolute_redirect off;
    client_body_temp_path bodies; proxy_temp_path unused; fastcgi_temp_path unused;
    uwsgi_temp_path unused; scgi_temp_path unused;
    server {{
        listen 127.0.0.1:{port};
        dav_methods PUT DELETE;
        location = /busy {{ return 503; }}
        location = /moved {{ return 302 /data?signature=hush; }}
        # A stand-in for WebHDFS: a name node that redirects, and a data node.
        location /webhdfs/v1/ {{
            if ($arg_op = GETFILESTATUS) {{ return 200 '{{"FileStatus": {{}}}}'; }}
            if ($arg_node = '') {{ return 307 $uri?$args&node=1; }}
            alias files/;
        }}
    }}
}}
"""


@pytest.fixture
def web(tmp_path, monkeypatch):
    """A real nginx on loopback: its URL. It has /data, of 1,000,000 bytes."""
    nginx = shutil.which("nginx", path=os.environ["PATH"] + ":/usr/sbin")
    if not nginx:
        pytest.skip("nginx is not installed")
    monkeypatch.setenv("no_proxy", "*")
    folder = tmp_path / "server"
    (folder / "files").mkdir(parents=True)
    (folder / "files" / "data").write_bytes(bytes(1_000_000))
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (folder / "nginx.conf").write_text(CONFIGURATION.format(port=port))
    server = subprocess.Popen([nginx, "-p", folder, "-c", "nginx.conf", "-e", "errors"])
    try:
        while not (folder / "pid").exists():
            assert server.poll() is None, (folder / "errors").read_text()
            time.sleep(0.01)
        yield f"http://127.0.0.1:{port}"
    finally:
        server.terminate()
        server.wait()
