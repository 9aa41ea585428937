import inspect

import pybind11_stubgen

inspect.signature(pybind11_stubgen.run).bind_partial(sub_dir=None)
