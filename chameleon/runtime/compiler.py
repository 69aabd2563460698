"""numba's compiler, less the work that makes no kernel faster."""

from functools import cached_property
from typing import Any

from numba.core import codegen, compiler, registry, types


class _Library(codegen.JITCodeLibrary):
    """A kernel's code. Its wrapper only unpacks arguments, so is not worth optimising."""

    def add_ir_module(self, ir_module: Any) -> None:
        if ir_module.name == "wrapper":
            for function in ir_module.functions:
                if function.name.startswith("_ZN7cpython"):
                    function.attributes.add("noinline")
                    function.attributes.add("optnone")
        super().add_ir_module(ir_module)

    def _optimize_functions(self, ll_module: Any) -> None:
        if ll_module.name == "wrapper":
            ll_module.data_layout = str(self.codegen.target_data)
        else:
            super()._optimize_functions(ll_module)


class _CalleeLibrary(_Library):
    """The code of a kernel that another calls, and so takes a copy of."""

    def _finalize_final_module(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # sets the callers' copy aside
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"  # needs no machine code
        super()._finalize_final_module()


class Compiler(compiler.Compiler):
    """The usual passes, writing to the libraries above."""

    def compile_extra(self, func: Any) -> Any:
        state = self.state
        kind = _CalleeLibrary if state.flags.no_cpython_wrapper else _Library
        state.library = kind(state.targetctx.codegen(), func.__qualname__)
        state.library.enable_object_caching()
        return super().compile_extra(func)


class Kernel(registry.CPUDispatcher):
    """A compiled function. Other kernels call a twin of it, which has no wrapper for Python."""

    @cached_property
    def _twin(self) -> Any:
        options = self.targetoptions | {"no_cpython_wrapper": True}
        return registry.CPUDispatcher(self.py_func, {}, options, Compiler)

    @property
    def _numba_type_(self) -> Any:
        return types.Dispatcher(self._twin)
