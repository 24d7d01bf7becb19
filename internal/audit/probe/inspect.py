"""Fail as a script would on a syntax error or a missing import, without running any of it.

The script is the one argument, and the current folder is the vault.
"""
import ast
import os
import sys
from importlib.machinery import PathFinder
from importlib.util import find_spec

# These are sought in a statement's syntax tree, as ast.dump writes it.
# It starts another Python, installs a package, or changes how modules are found.
SUPPLIES_MODULES = ("'execv", "'pip'", "'addsitedir'", "site-packages", "'modules'", "'meta_path'")
# It uses sys.path, if it has both.
USES_SEARCH_PATH = ("id='sys'", "attr='path'")
# It names an absolute path, the home folder or a variable of the environment.
LEAVES_VAULT = ("='/", "'expanduser'", "'home'", "'environ'")


class Inspector:
    """Checks a file, and the files of the vault that it always imports. It exits at the first fault."""

    def __init__(self, folders):
        self.folders = folders
        self.seen = set()

    def check_file(self, file):
        # A package with no __init__.py has no file, and a compiled module has no source.
        if not file or not file.endswith(".py") or file in self.seen:
            return
        self.seen.add(file)
        # An import under an if or a try may never run, or may be allowed to fail, so only the top level counts.
        for statement in parse(file):
            if isinstance(statement, ast.Import):
                for alias in statement.names:
                    self.check_import(alias.name)
            elif isinstance(statement, ast.ImportFrom):
                self.check_import_from(statement, file)
            elif may_supply_modules(statement):
                return

    def check_import_from(self, statement, file):
        if statement.level == 0:
            inside = self.check_import(statement.module)
        elif statement.module:
            inside = self.check_module(statement.module, [folder_above(file, statement.level)])
        else:
            inside = [folder_above(file, statement.level)]
        for alias in statement.names:
            # A name that is no module may be a function or a value, which is not checked.
            member = PathFinder.find_spec(alias.name, inside)
            if member:
                self.check_file(member.origin)

    def check_import(self, module):
        """Check an absolute import, and list the vault's folders that hold the module's members."""
        package = module.split(".")[0]
        is_installed = package in sys.modules or find_spec(package)
        if is_installed:
            return []
        # The folders are tried one at a time, since a script in one could hide a package of its name in another.
        for folder in self.folders:
            if find_module(module, [folder]):
                return self.check_module(module, [folder])
        return self.check_module(module, self.folders)

    def check_module(self, module, folders):
        """Check a module and the packages above it, and list the folders that hold its members."""
        specs = find_module(module, folders)
        if not specs:
            sys.exit("ModuleNotFoundError: No module named '%s'" % module)
        for spec in specs:
            self.check_file(spec.origin)
            folders = folders_inside(spec, folders)
        return folders


def parse(file):
    try:
        with open(file, "rb") as source:
            return ast.parse(source.read()).body
    except SyntaxError as error:
        sys.exit("SyntaxError in %s, line %s: %s" % (os.path.relpath(file), error.lineno, error.msg))


def may_supply_modules(statement):
    """Report whether the imports after a statement may find modules that are not to be seen here."""
    if isinstance(statement, (ast.FunctionDef, ast.ClassDef)):
        return False
    tree = ast.dump(statement)
    if any(sign in tree for sign in SUPPLIES_MODULES):
        return True
    return all(sign in tree for sign in USES_SEARCH_PATH) and any(sign in tree for sign in LEAVES_VAULT)


def folder_above(file, levels):
    for _ in range(levels):
        file = os.path.dirname(file)
    return file


def find_module(module, folders):
    """List the packages above a module, and then the module. The list is empty if any of them is missing."""
    specs = []
    for name in module.split("."):
        spec = PathFinder.find_spec(name, folders)
        if spec is None:
            return []
        specs.append(spec)
        folders = folders_inside(spec, folders)
    return specs


def folders_inside(spec, folders):
    is_package = spec.submodule_search_locations is not None
    if not is_package:
        return []
    return [os.path.join(folder, spec.name) for folder in folders]


def main():
    script = os.path.realpath(sys.argv[1])
    # A script may add any folder of the vault to its search path.
    vault_folders = [folder for folder, _, _ in os.walk(os.getcwd())]
    Inspector([os.path.dirname(script)] + vault_folders).check_file(script)


main()
