# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
"""A Debian mirror in a folder, and apt settings that know no other."""
import hashlib
import shutil

from lib.build import upstream
from lib.util import run


def _listing(path, name):
    data = path.read_bytes()
    return f" {hashlib.sha256(data).hexdigest()} {len(data)} {name}\n"


def make_mirror(folder, versions):
    """Serve rdma-core at versions[suite]. Returns the value for APT_CONFIG."""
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
