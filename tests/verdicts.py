"""Asks `nightfix test` for verdicts."""


def results(nightfix, project, *arguments, **options):
    """Each result, by its id less the file."""
    done = nightfix("test", "--json", *arguments, cwd=project.root, **options)
    assert done.status != 2, done
    found = {result["test"].split("::", 1)[-1]: result for result in done.json["results"]}
    assert done.status == (0 if all(result["verdict"] == "passed" for result in found.values()) else 1), done
    return found


def check(nightfix, project, file, expected, *arguments, **options):
    found = results(nightfix, project, *arguments, *(f"{file}::{name}" for name in expected), **options)
    assert {name: result["verdict"] for name, result in found.items()} == expected, found
    return found
