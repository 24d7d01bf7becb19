"""Fail as a script would on a syntax error or a missing import, without running any of it."""
import ast
import os
import sys
from importlib.machinery import PathFinder
from importlib.util import find_spec

root = os.getcwd()
script = os.path.realpath(sys.argv[1])
# A script may add any folder of the vault to its search path.
folders = [os.path.dirname(script)] + [folder for folder, _, _ in os.walk(root)]
seen = set()


def inspect(file):
    if not file or file in seen or not file.endswith(".py"):
        return
    seen.add(file)
    try:
        with open(file, "rb") as source:
            statements = ast.parse(source.read()).body
    except SyntaxError as error:
        sys.exit("SyntaxError in %s, line %s: %s" % (os.path.relpath(file), error.lineno, error.msg))
    # An import under an if or a try may never run, or be allowed to fail.
    for statement in statements:
        if isinstance(statement, ast.Import):
            for alias in statement.names:
                need(alias.name)
        elif isinstance(statement, ast.ImportFrom):
            follow(statement, file)
        elif may_supply_modules(statement):
            return


def may_supply_modules(statement):
    """Report whether a statement may start another Python, install a package or reach outside the vault."""
    if isinstance(statement, (ast.FunctionDef, ast.ClassDef)):
        return False
    signs = ("'execv", "'addsitedir'", "'pip'", "'modules'", "'meta_path'", "site-packages")
    text = ast.dump(statement)
    leaves_vault = "attr='path'" in text and "id='sys'" in text and any(
        sign in text for sign in ("='/", "'expanduser'", "'home'", "'environ'"))
    return leaves_vault or any(sign in text for sign in signs)


def follow(statement, file):
    if statement.level:
        folder = file
        for _ in range(statement.level):
            folder = os.path.dirname(folder)
        places = load(statement.module, [folder]) if statement.module else [folder]
    else:
        places = need(statement.module)
    for alias in statement.names:
        member = places and PathFinder.find_spec(alias.name, places)
        if member:
            inspect(member.origin)


def need(module):
    top = module.split(".")[0]
    if top in sys.modules or find_spec(top):
        return None
    # A package may have a script of its own name, or a namesake in another folder.
    for folder in folders:
        if find(module, [folder]):
            return load(module, [folder])
    return load(module, folders)


def find(module, places):
    """List a module and the packages above it, or give None."""
    specs = []
    for step in module.split("."):
        spec = PathFinder.find_spec(step, places)
        if spec is None:
            return None
        specs.append(spec)
        places = inside(spec, places)
    return specs


def inside(spec, places):
    if spec.submodule_search_locations is None:
        return []
    return [os.path.join(place, spec.name) for place in places]


def load(module, places):
    specs = find(module, places)
    if specs is None:
        sys.exit("ModuleNotFoundError: No module named '%s'" % module)
    for spec in specs:
        inspect(spec.origin)
        places = inside(spec, places)
    return places


inspect(script)
