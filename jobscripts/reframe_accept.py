"""`brisant accept` as a ReFrame test, on the partitions that a site's configuration describes.

    reframe -c jobscripts/reframe_accept.py -r -S num_tasks=8 -S num_tasks_per_node=4 \\
        -S num_gpus_per_node=4 -S backend=cuda -S min_rate=15e9 --performance-report
"""

import shlex
from pathlib import Path

import reframe as rfm
import reframe.utility.sanity as sn
from reframe.core.builtins import performance_function, run_before, sanity_function, variable


def program_beside_the_scripts() -> str:
    scripts = Path(__file__).resolve().parent
    installed = (scripts / "../../../bin/brisant").resolve()
    return str(installed if scripts.parent.parent.name == "share" else scripts.parent / "build/bin/brisant")


@rfm.simple_test
class BrisantAccept(rfm.RunOnlyRegressionTest):
    descr = "Every rank computes the right bits, at an even speed"
    valid_systems = ["*"]
    valid_prog_environs = ["*"]
    tags = {"acceptance"}
    sourcesdir = None
    keep_files = ["accept.json"]

    program = variable(str, value=program_beside_the_scripts())
    backend = variable(str, value="auto")
    duration = variable(float, value=60.0)  # seconds
    min_rate = variable(float, value=0.0)  # cell updates a second, on the slowest rank

    @run_before("run")
    def set_command(self) -> None:
        words = ["accept", "--backend", self.backend, "--duration", self.duration]
        words += ["--min-rate", self.min_rate, "--json", "accept.json"]
        if self.num_tasks > 0:
            words += ["--expect-ranks", self.num_tasks]
        if self.num_gpus_per_node and self.num_tasks > 0:
            words += ["--expect-gpus", self.num_tasks]
        self.executable = shlex.quote(self.program)
        self.executable_opts = [*(shlex.quote(str(word)) for word in words), *self.executable_opts]
        self.time_limit = self.time_limit or self.duration + 600

    @sanity_function
    def is_accepted(self) -> object:
        faults = sn.evaluate(sn.extractall(r"^fault: (.*)$", self.stdout, 1))
        message = "; ".join(faults).replace("{", "{{").replace("}", "}}")
        return sn.assert_found(r"^RESULT: PASS$", self.stdout, msg=message or None)

    @performance_function("cells/s")
    def median_rate(self) -> object:
        return sn.extractsingle(r"^median_rate (\S+)", self.stdout, 1, float)

    @performance_function("cells/s")
    def slowest_rate(self) -> object:
        return sn.extractsingle(r"^slowest_rate (\S+)", self.stdout, 1, float)
