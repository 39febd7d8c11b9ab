import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tests.batch.jobs import contents, rows
from tests.decisions.conftest import command  # noqa: F401


class Guarded(SimpleHTTPRequestHandler):
    def send_head(self):
        return super().send_head() if "Signature=hush" in self.path else self.send_error(403)

    def log_message(self, *_):
        pass


def test_a_job_reads_a_signed_url_and_never_writes_its_signature(command, tmp_path):  # noqa: F811
    Path("a.md").write_text("Dogs stay free.")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Guarded, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        site, job = f"http://127.0.0.1:{server.server_port}", ("batch", "split", "--workers", 1, "--output", "out")
        runs = [command(*job, f"{site}/{name}.md?Signature=hush{n}") for n, name in enumerate(("a", "a", "gone"))]
        server.shutdown()
    assert [row["source"] for row in rows(Path("out"))] == [f"{site}/a.md"]
    assert (json.loads(runs[1].stdout)["resumed"], runs[2].returncode) == (1, 2)
    assert "hush" not in f"{runs} {contents(Path('out'))}"
