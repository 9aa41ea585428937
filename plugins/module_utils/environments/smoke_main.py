"""Run by an environment's own Python: imports the recipe's modules, then runs its smoke script if one is given."""

import ctypes
import faulthandler
import importlib
import json
import runpy
import sys

NO_CONTEXT = "RuntimeError: the smoke test passed without using the GPU: its process holds no CUDA context"


def used_the_gpu() -> bool:
    """Ask the driver, since frameworks fall back to the CPU and still exit 0."""
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return False
    context, count, flags, active = ctypes.c_void_p(), ctypes.c_int(), ctypes.c_uint(), ctypes.c_int()
    if driver.cuCtxGetCurrent(ctypes.byref(context)) == 0 and context.value:
        return True
    driver.cuDeviceGetCount(ctypes.byref(count))
    return any(
        driver.cuDevicePrimaryCtxGetState(device, ctypes.byref(flags), ctypes.byref(active)) == 0 and active.value
        for device in range(count.value)
    )


def main() -> None:
    imports, script, capability, receipt, seconds = json.loads(sys.argv[1])
    faulthandler.dump_traceback_later(seconds, exit=True)
    if script:
        # The script comes first: it may have to set variables before its framework is imported.
        sys.argv = [script, capability]
        try:
            runpy.run_path(script, run_name="__main__")
        except SystemExit as ending:
            if ending.code:
                raise
    for name in imports:
        importlib.import_module(name)
    if script and not used_the_gpu():
        sys.exit(NO_CONTEXT)
    # An exit status of 0 alone could come from an os._exit() half way.
    with open(receipt, "w"):  # noqa: PTH123
        pass


if __name__ == "__main__":
    main()
