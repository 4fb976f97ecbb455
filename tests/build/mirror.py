# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""Stand-ins for a Debian mirror and for upstream's download site."""
import contextlib
import functools
import hashlib
import http.server
import shutil
import threading

from lib.build import upstream
from lib.util import run


def _listing(path, name):
    data = path.read_bytes()
    return f" {hashlib.sha256(data).hexdigest()} {len(data)} {name}\n"


def make_mirror(folder, versions):
    """Serve rdma-core at versions[suite]. Returns an APT_CONFIG that knows no other mirror."""
    for suite, version in versions.items():
        tarball = folder / f"rdma-core_{version}.orig.tar.gz"
        sources = folder / f"dists/{suite}/main/source/Sources"
        sources.parent.mkdir(parents=True)
        shutil.copy(upstream("56.1"), tarball)
        sources.write_text(f"Package: rdma-core\nBinary: rdma-core\nVersion: {version}-1\n"
                           f"Directory: .\nChecksums-Sha256:\n{_listing(tarball, tarball.name)}")
        (folder / f"dists/{suite}/Release").write_text(
            f"Label: Debian\nSuite: {suite}\nDate: Thu, 01 Jan 2015 00:00:00 UTC\n"
            f"Components: main\nSHA256:\n{_listing(sources, 'main/source/Sources')}")
    (folder / "lists/partial").mkdir(parents=True)
    (folder / "sources.list").write_text("".join(
        f"deb-src [trusted=yes] copy:{folder} {suite} main\n" for suite in versions))
    config = folder / "apt.conf"
    config.write_text(f'Dir::Etc::sourcelist "{folder}/sources.list";\n'
                      f'Dir::Etc::sourceparts "{folder}/lists/partial";\n'
                      f'Dir::State::lists "{folder}/lists";\nDir::Cache "{folder}";\n'
                      'APT::Sandbox::User "root";\n')
    run("env", f"APT_CONFIG={config}", "apt-get", "update")
    return str(config)


@contextlib.contextmanager
def upstream_site(folder):
    """Serve a new folder on the loopback address. Yields the value for RDMA_CORE_URL."""
    folder.mkdir()
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()
