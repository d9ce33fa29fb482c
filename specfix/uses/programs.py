"""What Python programs use. Each name stands for all that is ever assigned to it."""

import ast
from collections import ChainMap
from collections.abc import Iterable, Sequence

from specfix.codegen.plan import place_of
from specfix.spec import Operation
from specfix.spec.shapes import Record, records_in
from specfix.uses.api_names import ApiNames
from specfix.uses.files import Program
from specfix.uses.found import Found, Given
from specfix.uses.guesses import (
    Class,
    Guess,
    Imported,
    Instance,
    Returning,
    instances,
    items_of,
    lists_of,
)
from specfix.uses.literals import Entries, Literals, entries_of

_Names = dict[str, list[Guess]]
_Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
_LOOPS = ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp
_UNIONS = ("Optional", "Union", "Annotated")
_MAX_GUESSES = 20


def read_programs(programs: Sequence[Program], names: ApiNames, found: Found) -> None:
    """Add their uses. A first pass learns what each module gives to the others."""
    exports: dict[str, _Names] = {}
    for into in (Found(), found):
        for program in programs:
            reader = _Reader(program.name, names, into, exports)
            reader.guess(program.tree)
            reader.literals.add_loose_keys()
            exports.setdefault(program.module, {}).update(reader.scope.maps[0])


class _Reader:
    def __init__(
        self, file: str, names: ApiNames, found: Found, exports: dict[str, _Names]
    ) -> None:
        self.names, self.found, self.exports = names, found, exports
        self.scope: ChainMap[str, list[Guess]] = ChainMap()
        self.starred: list[str] = []
        self.literals = Literals(file, names, found)
        self.use = self.literals.use

    def guess(self, node: ast.AST) -> list[Guess]:
        """Note the uses within a node, and say what its value may be."""
        match node:
            case ast.Name(name):
                known = self.scope.get(name)
                return self.mentioned(self.from_a_star(name) if known is None else known, node)
            case ast.Attribute(value, name):
                own = self.scope.get(f"self.{name}") if _is_self(value) else None
                if own:
                    return own
                owners = self.guess(value)
                # A method that is handed on, as to a pager or a thread, is called later.
                operations, is_certain = self.operations_of(node, owners)
                for each in operations:
                    self.found.calls[each.label].append(
                        Given(self.use(node, is_certain), (), False)
                    )
                return self.attribute(owners, name, node, _is_self(value))
            case ast.Subscript(value, ast.Constant(str(key))):
                owners = self.guess(value)
                return [*self.attribute(owners, key, node), *items_of(filter(_holds_items, owners))]
            case ast.Subscript(value, index):
                self.guess(index)
                owners = self.guess(value)
                return owners if isinstance(index, ast.Slice) else list(items_of(owners))
            case ast.Call():
                return self.call(node)
            case ast.Dict():
                self.literals.loose[node] = entries_of(node)
                self.literals.manifest(node)
            case ast.MatchClass(cls, _, names, patterns):
                made = [each for guess in self.guess(cls) for each in _made_by(guess)]
                for name, pattern in zip(names, patterns, strict=True):
                    self.attribute(made, name, pattern)
            case ast.Await(value):
                return self.guess(value)
            case ast.BoolOp(_, values):
                return [each for value in values for each in self.guess(value)]
            case ast.IfExp(test, one, other):
                self.guess(test)
                return self.guess(one) + self.guess(other)
            case ast.List(items) | ast.Tuple(items):
                return lists_of(each for item in items for each in self.guess(item))
            case ast.Constant():
                return []
            case _ if self.statement(node):
                return [None]
        for child in ast.iter_child_nodes(node):
            self.guess(child)
        return [None]

    def statement(self, node: ast.AST) -> bool:
        """Follow a node that binds names. False for any other."""
        match node:
            case ast.Import(aliases):
                for each in aliases:
                    name = each.asname or each.name.partition(".")[0]
                    self.bind(name, [Imported(each.name if each.asname else name)])
            case ast.ImportFrom(module, aliases):
                for each in aliases:
                    if each.name == "*":
                        self.starred.append(module or "")
                    else:
                        guesses = self.imported(f"{module or ''}.{each.name}")
                        self.bind(each.asname or each.name, self.mentioned(guesses, each))
            case ast.Assign(targets, value):
                guesses = self.guess(value)
                for target in targets:
                    self.assign(target, guesses, value)
            case ast.AnnAssign(target, annotation, value):
                guesses = self.guess(value) if value else [None]
                declared = self.declared(annotation)
                self.assign(target, declared if any(declared) else guesses, value)
            case ast.NamedExpr(target, value) | ast.withitem(value, ast.expr() as target):
                self.assign(target, self.guess(value))
            case ast.For() | ast.AsyncFor():
                self.assign(node.target, list(items_of(self.guess(node.iter))))
                self.each_of([*node.body, *node.orelse])
            case _ if isinstance(node, _LOOPS):
                for loop in node.generators:
                    self.assign(loop.target, list(items_of(self.guess(loop.iter))))
                    self.each_of(loop.ifs)
                self.each_of(
                    [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
                )
            case _ if isinstance(node, _Function):
                self.function(node)
            case ast.Module(body) | ast.ClassDef(body=body):
                self.definition(node, body)
            case _:
                return False
        return True

    def each_of(self, nodes: Iterable[ast.AST]) -> None:
        for each in nodes:
            self.guess(each)

    def definition(self, node: ast.AST, body: list[ast.stmt]) -> None:
        if isinstance(node, ast.ClassDef):
            bases = [each for base in node.bases for each in self.guess(base)]
            self.bind(node.name, [each for each in bases if isinstance(each, Class)] or [None])
        functions = []
        for each in body:
            if isinstance(each, ast.FunctionDef | ast.AsyncFunctionDef):
                result = self.declared(each.returns) if each.returns else [None]
                prefix = "self." if isinstance(node, ast.ClassDef) else ""
                self.bind(prefix + each.name, [Returning(tuple(result))])
                functions.append(each)
            else:
                self.guess(each)
        # A function runs later, and sees what is bound below it too.
        self.each_of(functions)

    def function(self, node: _Function) -> None:
        arguments = node.args
        self.each_of([*arguments.defaults, *filter(None, arguments.kw_defaults)])
        own: _Names = {
            each.arg: self.declared(each.annotation) if each.annotation else [None]
            for each in (*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs)
        }
        self.scope = self.scope.new_child(own)
        self.each_of(
            [node.body] if isinstance(node, ast.Lambda) else [*node.decorator_list, *node.body]
        )
        self.scope = self.scope.parents

    def declared(self, annotation: ast.expr) -> list[Guess]:
        """The values that an annotation stands for."""
        match annotation:
            case ast.Constant(str(text)):
                try:
                    inner = ast.parse(text, mode="eval").body
                except (SyntaxError, ValueError):
                    return [None]
                return self.declared(ast.increment_lineno(inner, annotation.lineno - 1))
            case ast.BinOp(left, _, right):
                return self.declared(left) + self.declared(right)
            case ast.Subscript(generic, index):
                parts = index.elts if isinstance(index, ast.Tuple) else [index]
                guesses = [each for part in parts for each in self.declared(part)]
                is_union = ast.unparse(generic).endswith(_UNIONS)
                return guesses if is_union else lists_of(filter(None, guesses)) or [None]
        return [each for guess in self.guess(annotation) for each in _made_by(guess)]

    def bind(self, name: str, guesses: list[Guess]) -> None:
        names = self.scope.maps[-1 if name.startswith("self.") else 0]
        merged = list(dict.fromkeys([*names.get(name, ()), *guesses]))
        names[name] = merged if len(merged) <= _MAX_GUESSES else [None]

    def assign(self, target: ast.expr, guesses: list[Guess], value: ast.expr | None = None) -> None:
        match target:
            case ast.Name(name):
                self.bind(name, guesses)
            case ast.Attribute(owner, name) if _is_self(owner):
                self.bind(f"self.{name}", guesses)
            case ast.Tuple(parts) | ast.List(parts):
                for each in parts:
                    self.assign(each, [None])
            case _:
                expected = self.guess(target)
                if value:
                    self.literals.read(value, expected)

    def imported(self, dotted: str) -> list[Guess]:
        *_, module, name = dotted.split(".")
        if any(exported := self.exports.get(module, {}).get(name, [])):
            return exported
        planned = self.names.class_for(dotted)
        return [Class(planned, self.names.is_ours(dotted)) if planned else Imported(dotted)]

    def from_a_star(self, name: str) -> list[Guess]:
        found = (each for module in self.starred for each in self.imported(f"{module}.{name}"))
        return [each for each in found if not isinstance(each, Imported)] or [None]

    def mentioned(self, guesses: list[Guess], node: ast.AST) -> list[Guess]:
        """Note that a node uses the classes among some guesses, and give the guesses back."""
        for each in guesses:
            if isinstance(each, Class):
                record = each.planned.record
                spot = place_of(record) if record else (each.planned.schema, ())
                self.found.classes[spot].append(self.use(node, each.is_certain))
        return guesses

    def attribute(
        self, owners: list[Guess], name: str, node: ast.AST, is_own: bool = False
    ) -> list[Guess]:
        guesses: list[Guess] = []
        is_alone = sum(isinstance(getattr(each, "shape", None), Record) for each in owners) == 1
        for owner in owners:
            if isinstance(owner, Imported) and not _is_made(owner):
                guesses += self.mentioned(self.imported(f"{owner.dotted}.{name}"), node)
            elif isinstance(owner, Instance) and isinstance(owner.shape, Record):
                for record in (owner.shape, *owner.shape.variants.values()):
                    if key := self.names.key_for(record, name):
                        use = self.use(node, owner.is_certain and is_alone)
                        self.found.add_property(record, key, use)
                        guesses += instances([record.members[key].shape], owner.is_certain)
            elif not isinstance(owner, Instance | Class):
                if not is_own:
                    self.found.strays[name].append(self.use(node, is_certain=False))
                guesses.append(None)
        return guesses

    def call(self, node: ast.Call) -> list[Guess]:
        self.each_of([*node.args, *(each.value for each in node.keywords)])
        entries = [(each.arg, each, each.value) for each in node.keywords]
        function = node.func
        if isinstance(function, ast.Attribute) and not _is_self(function.value):
            return self.method(node, function, entries)
        if isinstance(function, ast.Call) and (named := self.operation_in(function)):
            return self.operation(node, [named], True, entries)
        match node:
            case ast.Call(ast.Name("getattr" | "setattr"), [owner, ast.Constant(str(name)), *_]):
                return self.attribute(self.guess(owner), name, node)
            case ast.Call(ast.Name("dict")):
                self.literals.loose[node] = entries
        return self.called(node, self.guess(function), entries)

    def called(self, node: ast.Call, functions: list[Guess], entries: Entries) -> list[Guess]:
        for planned, is_certain in (each for each in functions if isinstance(each, Class)):
            for record in records_in(planned.shape):
                self.literals.build(record, node, entries, is_certain, is_whole=not node.args)
        return [each for function in functions for each in _made_by(function)]

    def method(self, node: ast.Call, function: ast.Attribute, entries: Entries) -> list[Guess]:
        owners, name = self.guess(function.value), function.attr
        if classes := [each for each in owners if isinstance(each, Class)]:
            made = [each for owner in classes for each in _made_by(owner)]
            if node.args and not self.literals.read(node.args[0], made):
                for each in classes:
                    for record in records_in(each.planned.shape):
                        self.found.loaded[place_of(record)].append(self.use(node, False))
            return made
        if name == "operation" and (named := self.operation_in(node)):
            self.found.calls[named.label].append(Given(self.use(node), (), is_whole=False))
        operations, is_certain = self.operations_of(function, owners)
        if operations:
            return self.operation(node, operations, is_certain, entries)
        if modules := [
            each for each in owners if isinstance(each, Imported) and not _is_made(each)
        ]:
            return self.called(node, self.attribute(list(modules), name, function), entries)
        match name, node.args:
            case "get" | "setdefault" | "pop", [ast.Constant(str(key)), *_]:
                return [*self.attribute(owners, key, node), None]
        return [None]

    def operations_of(
        self, method: ast.Attribute, owners: list[Guess]
    ) -> tuple[list[Operation], bool]:
        if owners and all(isinstance(each, Instance | Class) for each in owners):
            return [], False
        receiver = [each.dotted.split(".")[-1] for each in owners if isinstance(each, Imported)]
        receiver.append(getattr(method.value, "attr", getattr(method.value, "id", "")))
        return self.names.operations_for(method.attr, receiver)

    def operation_in(self, node: ast.Call) -> Operation | None:
        """The one that `api.operation("GET /pets")` names."""
        match node:
            case ast.Call(ast.Attribute(_, "operation"), [ast.Constant(str(label))]):
                return self.names.plan.spec.operations.get(label)
        return None

    def operation(
        self, node: ast.Call, operations: list[Operation], is_certain: bool, entries: Entries
    ) -> list[Guess]:
        keys, guesses = [key for key, _, _ in entries if key], []
        for each in operations:
            is_whole = len(keys) == len(entries) and not node.args
            self.found.calls[each.label].append(Given(self.use(node, is_certain), keys, is_whole))
            for value in (*node.args, *(value for key, _, value in entries if key == "body")):
                self.literals.read(value, instances(self.names.body_of(each), is_certain))
            guesses += instances(self.names.reply_of(each), is_certain)
        return guesses or [None]


def _made_by(function: Guess) -> list[Guess]:
    """What a call of it gives."""
    if isinstance(function, Class):
        return instances([function.planned.shape], function.is_certain)
    if isinstance(function, Returning):
        return list(function.result)
    # An SDK's client is known by its class.
    return [Imported(f"{function.dotted}()")] if isinstance(function, Imported) else [None]


def _is_made(guess: Imported) -> bool:
    """Whether it is the result of a call, which `_made_by` marks with brackets."""
    return guess.dotted.endswith("()")


def _holds_items(guess: Guess) -> bool:
    return isinstance(guess, Instance) and not isinstance(guess.shape, Record)


def _is_self(node: ast.expr) -> bool:
    return isinstance(node, ast.Name) and node.id == "self"
