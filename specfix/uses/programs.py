"""Finds what Python programs use, by walking their syntax and guessing each expression's type.

Reading an expression records the uses within it, and returns a list of guesses for its value. The
list holds `UNKNOWN` if the value may be anything, and is empty if it cannot be a part of the API.
In `x.name` or `x[key]`, the guesses for `x` are called `owners`.
"""

import ast
from collections.abc import Iterable, Sequence

from specfix.uses.api_names import ApiNames, Candidates
from specfix.uses.calls import CallReader
from specfix.uses.files import Program
from specfix.uses.found import Found
from specfix.uses.guesses import (
    UNKNOWN,
    Guess,
    Imported,
    Instance,
    OwnFunction,
    classes_among,
    is_model,
    items_of,
    known_among,
    lists_of,
    results_of,
)
from specfix.uses.literals import LiteralReader
from specfix.uses.recorder import Recorder
from specfix.uses.scopes import Namespace, Scopes

_Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
_Comprehension = ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp
# A value of `Optional[Pet]` is itself a `Pet`, whereas a value of `list[Pet]` contains some.
_TRANSPARENT_GENERICS = ("Optional", "Union", "Annotated")


def read_programs(programs: Sequence[Program], names: ApiNames, found: Found) -> None:
    """Add the uses of some programs to `found`."""
    exports: dict[str, Namespace] = {}
    # A module can import from one that is read after it. So the first pass only fills `exports`,
    # and its uses are thrown away.
    _read_pass(programs, names, exports, Found())
    _read_pass(programs, names, exports, found)


def _read_pass(
    programs: Sequence[Program], names: ApiNames, exports: dict[str, Namespace], found: Found
) -> None:
    """Read each program once. Add its uses to `found`, and its globals to `exports`."""
    for program in programs:
        scopes = Scopes(names, exports)
        recorder = Recorder(program.name, names, scopes, found)
        _ProgramReader(scopes, recorder).read(program.tree)
        exports.setdefault(program.module, {}).update(scopes.globals)


class _ProgramReader:
    """Reads one module. `_visit` hands each node to a `_read_` method, which visits its parts."""

    def __init__(self, scopes: Scopes, recorder: Recorder) -> None:
        self._scopes = scopes
        self._recorder = recorder
        self._literals = LiteralReader(recorder)
        self._calls = CallReader(recorder, self._literals)

    def read(self, module: ast.Module) -> None:
        self._read_body(module)
        self._literals.note_other_keys()

    def _visit(self, node: ast.AST) -> list[Guess]:
        """Record the uses within any node, and return the guesses for its value."""
        match node:
            case ast.Name(name):
                guesses = self._scopes.look_up(name)
                self._recorder.note_classes(guesses, node)
                return guesses
            case ast.Constant():
                return []
            case ast.Attribute():
                return self._read_attribute(node)
            case ast.Subscript():
                return self._read_subscript(node)
            case ast.Call():
                return self._read_call(node)
            case ast.Await(value):
                return self._visit(value)
            case ast.BoolOp(_, values):
                return self._visit_all(values)
            case ast.IfExp(test, if_true, if_false):
                self._visit(test)
                return self._visit_all([if_true, if_false])
            case ast.List(items) | ast.Tuple(items):
                return lists_of(self._visit_all(items))

        # The value of any other node is not guessed, but there can be uses within it.
        if isinstance(node, ast.Dict):
            self._literals.add_dict(node)
        elif isinstance(node, ast.MatchClass):
            self._read_class_pattern(node)

        is_fully_read = self._read_if_it_binds_names(node)
        if not is_fully_read:
            for child in ast.iter_child_nodes(node):
                self._visit(child)
        return [UNKNOWN]

    def _visit_all(self, nodes: Iterable[ast.AST]) -> list[Guess]:
        """Visit some nodes, and return the guesses for all of them in one list."""
        guesses: list[Guess] = []
        for node in nodes:
            guesses += self._visit(node)
        return guesses

    def _read_attribute(self, node: ast.Attribute) -> list[Guess]:
        is_on_self = _is_self(node.value)
        if is_on_self:
            assigned = self._scopes.on_self(node.attr)
            if assigned:
                return assigned
        owners = self._visit(node.value)
        self._calls.note_method(node, owners)
        return self._recorder.read_attribute(owners, node.attr, node, is_on_self)

    def _read_subscript(self, node: ast.Subscript) -> list[Guess]:
        self._visit(node.slice)
        owners = self._visit(node.value)
        match node.slice:
            case ast.Slice():
                return owners
            case ast.Constant(str(key)):
                # It is a property of a dict that stands for a model, or a key of a map.
                values = self._recorder.read_attribute(owners, key, node)
                for owner in owners:
                    if isinstance(owner, Instance) and not is_model(owner):
                        values += items_of([owner])
                return values
            case _:
                return items_of(owners)

    def _read_call(self, node: ast.Call) -> list[Guess]:
        self._visit_all(node.args)
        for keyword in node.keywords:
            self._visit(keyword.value)

        function = node.func
        if isinstance(function, ast.Attribute) and not _is_self(function.value):
            return self._calls.read_method_call(node, function, self._visit(function.value))
        # In `api.operation("GET /pets")(...)`, the function is itself a call.
        operation = self._calls.operation_named_by(function)
        if operation is not None:
            return self._calls.read_operation_call(node, Candidates([operation], is_certain=True))
        match node:
            case ast.Call(ast.Name("getattr" | "setattr"), [owner, ast.Constant(str(name)), *_]):
                return self._recorder.read_attribute(self._visit(owner), name, node)
        if isinstance(function, ast.Name) and function.id == "dict":
            self._literals.add_dict_call(node)
        return self._calls.read_function_call(node, self._visit(function))

    def _read_class_pattern(self, node: ast.MatchClass) -> None:
        """Record the attributes that a pattern such as `case Pet(name=name)` reads."""
        models = results_of(self._visit(node.cls))
        for name, pattern in zip(node.kwd_attrs, node.kwd_patterns, strict=True):
            self._recorder.read_attribute(models, name, pattern)

    def _read_if_it_binds_names(self, node: ast.AST) -> bool:
        """Read a node that binds names, with all within it. Returns False for any other node."""
        match node:
            case ast.Import():
                self._read_import(node)
            case ast.ImportFrom():
                self._read_import_from(node)
            case ast.Assign(targets, value):
                guesses = self._visit(value)
                for target in targets:
                    self._assign(target, guesses, value)
            case ast.AnnAssign():
                self._read_annotated_assignment(node)
            case ast.NamedExpr(target, value) | ast.withitem(value, ast.expr() as target):
                self._assign(target, self._visit(value))
            case ast.For() | ast.AsyncFor():
                self._assign(node.target, items_of(self._visit(node.iter)))
                self._visit_all([*node.body, *node.orelse])
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp() | ast.DictComp():
                self._read_comprehension(node)
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.Lambda():
                self._read_function(node)
            case ast.ClassDef():
                # A subclass of a model counts as that model.
                models = classes_among(self._visit_all(node.bases))
                self._scopes.bind(node.name, list(models) or [UNKNOWN])
                self._read_body(node)
            case _:
                return False
        return True

    def _read_import(self, node: ast.Import) -> None:
        for alias in node.names:
            if alias.asname:
                self._scopes.bind(alias.asname, [Imported(alias.name)])
            else:
                package = alias.name.partition(".")[0]
                self._scopes.bind(package, [Imported(package)])

    def _read_import_from(self, node: ast.ImportFrom) -> None:
        module = node.module or ""
        for alias in node.names:
            if alias.name == "*":
                self._scopes.import_star(module)
                continue
            guesses = self._scopes.imported(f"{module}.{alias.name}")
            self._recorder.note_classes(guesses, alias)
            self._scopes.bind(alias.asname or alias.name, guesses)

    def _read_annotated_assignment(self, node: ast.AnnAssign) -> None:
        guesses: list[Guess] = [UNKNOWN]
        if node.value is not None:
            guesses = self._visit(node.value)
        declared = self._read_annotation(node.annotation)
        if known_among(declared):
            guesses = declared
        self._assign(node.target, guesses, node.value)

    def _assign(
        self, target: ast.expr, guesses: list[Guess], value: ast.expr | None = None
    ) -> None:
        """Bind a target to the guesses for its value. `value` is the assigned expression."""
        match target:
            case ast.Name(name):
                self._scopes.bind(name, guesses)
            case ast.Attribute(owner, name) if _is_self(owner):
                self._scopes.bind_on_self(name, guesses)
            case ast.Tuple(parts) | ast.List(parts):
                for part in parts:
                    self._assign(part, [UNKNOWN])
            case _:
                # As in `pet.owner = {...}`, the target says what a literal stands for.
                expected = self._visit(target)
                if value is not None:
                    self._literals.read(value, expected)

    def _read_comprehension(self, node: _Comprehension) -> None:
        for loop in node.generators:
            self._assign(loop.target, items_of(self._visit(loop.iter)))
            self._visit_all(loop.ifs)
        if isinstance(node, ast.DictComp):
            self._visit_all([node.key, node.value])
        else:
            self._visit(node.elt)

    def _read_body(self, node: ast.Module | ast.ClassDef) -> None:
        """Read a module or a class: first its other statements, and then its functions."""
        functions = []
        for statement in node.body:
            if not isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef):
                self._visit(statement)
                continue
            functions.append(statement)
            function = OwnFunction(tuple(self._read_annotation(statement.returns)))
            if isinstance(node, ast.ClassDef):
                self._scopes.bind_on_self(statement.name, [function])
            else:
                self._scopes.bind(statement.name, [function])

        # Functions are read last, since their bodies can use names that are bound below them.
        self._visit_all(functions)

    def _read_function(self, node: _Function) -> None:
        signature = node.args
        self._visit_all(signature.defaults)
        self._visit_all(filter(None, signature.kw_defaults))
        parameters: Namespace = {}
        for parameter in (*signature.posonlyargs, *signature.args, *signature.kwonlyargs):
            parameters[parameter.arg] = self._read_annotation(parameter.annotation)

        self._scopes.enter_function(parameters)
        if isinstance(node, ast.Lambda):
            self._visit(node.body)
        else:
            self._visit_all([*node.decorator_list, *node.body])
        self._scopes.leave_function()

    def _read_annotation(self, annotation: ast.expr | None) -> list[Guess]:
        """The values that an annotation stands for."""
        match annotation:
            case None:
                return [UNKNOWN]
            case ast.Constant(str()):
                return self._read_annotation(_unquoted(annotation))
            case ast.BinOp(left, _, right):
                # This is a union, such as `Pet | None`.
                return self._read_annotation(left) + self._read_annotation(right)
            case ast.Subscript():
                return self._read_generic(annotation)
            case _:
                # A class as an annotation stands for what a call of that class returns.
                return results_of(self._visit(annotation))

    def _read_generic(self, annotation: ast.Subscript) -> list[Guess]:
        """The guesses for a generic type. Every container, such as `set[Pet]`, counts as a list."""
        arguments = [annotation.slice]
        if isinstance(annotation.slice, ast.Tuple):
            arguments = annotation.slice.elts
        guesses: list[Guess] = []
        for argument in arguments:
            guesses += self._read_annotation(argument)

        if ast.unparse(annotation.value).endswith(_TRANSPARENT_GENERICS):
            return guesses
        return lists_of(known_among(guesses)) or [UNKNOWN]


def _unquoted(annotation: ast.Constant) -> ast.expr | None:
    """The expression in a quoted annotation, on the same line. None if it is no expression."""
    try:
        expression = ast.parse(str(annotation.value), mode="eval").body
    except (SyntaxError, ValueError):
        return None
    return ast.increment_lineno(expression, annotation.lineno - 1)


def _is_self(node: ast.expr) -> bool:
    return isinstance(node, ast.Name) and node.id == "self"
