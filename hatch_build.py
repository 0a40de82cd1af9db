"""Bundles the front end into the wheel, so that third-party JavaScript is never committed."""

import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class FrontEnd(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # deno's own way of finding its binary fails under pip's build isolation.
        if not (deno := shutil.which("deno")):
            raise RuntimeError("Building Gradrill needs the `deno` package.")
        # Trust what the system trusts, as pip does, so that a company's proxy works.
        environment = {"DENO_TLS_CA_STORE": "system,mozilla", **os.environ}
        for command in (["install"], ["run", "--allow-all", "build.js"]):
            subprocess.run(
                [deno, command[0], "--quiet", "--frozen", *command[1:]],
                cwd=Path(self.root, "app", "frontend"),
                env=environment,
                check=True,
            )
