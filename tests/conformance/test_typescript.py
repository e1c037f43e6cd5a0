from conformance.suite import Conformance
from typescript.toolchain import call, tsc


class TestTypeScript(Conformance):
    target = "typescript"

    def verdicts(self, built, texts):
        package = built.out / "typescript"
        tsc(package, noCheck=True, lib=["ES2022"])
        return call(package, [["is_valid", text] for text in texts])
