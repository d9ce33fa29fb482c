"""The calls in a program that build models, or that run operations.

A guess is one thing that an expression's value may be, such as a model or a module: see guesses.py.
"""

import ast

from specfix.codegen.plan import schema_path_of
from specfix.spec import Operation
from specfix.spec.shapes import records_in
from specfix.uses.api_names import Candidates
from specfix.uses.found import Call
from specfix.uses.guesses import (
    UNKNOWN,
    Guess,
    Imported,
    Instance,
    ModelClass,
    classes_among,
    instances_of,
    is_module,
    results_of,
)
from specfix.uses.literals import LiteralReader, keywords_of
from specfix.uses.recorder import Recorder


class CallReader:
    """Records what calls use. Each `read_` method returns guesses for the call's result."""

    def __init__(self, recorder: Recorder, literals: LiteralReader) -> None:
        self._recorder = recorder
        self._literals = literals
        self._names = recorder.names
        self._found = recorder.found

    def read_function_call(self, node: ast.Call, functions: list[Guess]) -> list[Guess]:
        """Read a call of a function or a class. `functions` has the guesses for the callee."""
        for planned, is_certain in classes_among(functions):
            for record in records_in(planned.shape):
                self._literals.read_object(record, node, keywords_of(node), is_certain)
        return results_of(functions)

    def read_method_call(
        self, node: ast.Call, method: ast.Attribute, owners: list[Guess]
    ) -> list[Guess]:
        """Read a call such as `x.method()`. `owners` has the guesses for `x`."""
        classes = classes_among(owners)
        if classes:
            return self._read_class_method_call(node, classes)

        # `api.operation("GET /pets")` counts as a call, since its result may be called anywhere.
        named = self.operation_named_by(node)
        if named is not None:
            self._found.calls[named.label].append(Call(self._recorder.use_at(node)))
        candidates = self._operations_for(method, owners)
        if candidates.operations:
            return self.read_operation_call(node, candidates)

        modules = list(filter(is_module, owners))
        if modules:
            functions = self._recorder.read_attribute(modules, method.attr, method)
            return self.read_function_call(node, functions)

        match method.attr, node.args:
            case "get" | "setdefault" | "pop", [ast.Constant(str(key)), *_]:
                # It is like `x[key]`, except that the result can also be the default.
                return [*self._recorder.read_attribute(owners, key, node), UNKNOWN]
        return [UNKNOWN]

    def _read_class_method_call(self, node: ast.Call, classes: list[ModelClass]) -> list[Guess]:
        """Read a call such as `Pet.from_wire(data)`, which makes a model of its first argument."""
        models = results_of(classes)
        if not node.args:
            return models
        if isinstance(node.args[0], ast.Dict | ast.List | ast.Tuple):
            self._literals.read(node.args[0], models)
            return models

        use = self._recorder.use_at(node, is_certain=False)
        for model_class in classes:
            for record in records_in(model_class.planned.shape):
                self._found.loads[schema_path_of(record)].append(use)
        return models

    def read_operation_call(self, node: ast.Call, candidates: Candidates) -> list[Guess]:
        """Read a call that runs one of some operations."""
        keys = []
        possible_bodies = list(node.args)
        for keyword in node.keywords:
            if keyword.arg:
                keys.append(keyword.arg)
            if keyword.arg == "body":
                possible_bodies.append(keyword.value)
        unpacks_a_dict = len(keys) < len(node.keywords)
        may_have_other_keys = unpacks_a_dict or bool(node.args)
        call = Call(self._recorder.use_at(node, candidates.is_certain), keys, may_have_other_keys)

        replies: list[Guess] = []
        for operation in candidates.operations:
            self._found.calls[operation.label].append(call)
            for argument in possible_bodies:
                expected = instances_of(self._names.body_of(operation), candidates.is_certain)
                self._literals.read(argument, expected)
            replies += instances_of(self._names.reply_of(operation), candidates.is_certain)
        return replies or [UNKNOWN]

    def note_method(self, method: ast.Attribute, owners: list[Guess]) -> None:
        """Record a method that may be passed on without a call, as to a pager or a thread."""
        operations, is_certain = self._operations_for(method, owners)
        for operation in operations:
            use = self._recorder.use_at(method, is_certain)
            self._found.calls[operation.label].append(Call(use))

    def operation_named_by(self, node: ast.AST) -> Operation | None:
        """The operation that a node such as `api.operation("GET /pets")` names."""
        match node:
            case ast.Call(ast.Attribute(_, "operation"), [ast.Constant(str(label))]):
                return self._names.plan.spec.operations.get(label)
        return None

    def _operations_for(self, method: ast.Attribute, owners: list[Guess]) -> Candidates:
        """The operations that `x.method` may run. There are none if `x` is surely a model."""
        if owners and all(isinstance(owner, Instance | ModelClass) for owner in owners):
            return Candidates([], is_certain=False)

        # The operation's tag may show in `x` itself, as in `api.pets`, or in its class, `PetsApi`.
        receiver_names = [_last_name_in(method.value)]
        for owner in owners:
            if isinstance(owner, Imported):
                receiver_names.append(owner.dotted_name.rpartition(".")[2])
        return self._names.operations_for(method.attr, receiver_names)


def _last_name_in(node: ast.expr) -> str:
    """The last name in an expression, such as "pets" for `api.pets`, or else ""."""
    if isinstance(node, ast.Attribute):
        return node.attr
    if isinstance(node, ast.Name):
        return node.id
    return ""
