"""Running the example in a docstring."""

import doctest

import jlink_fast


def check_example(function):
    """An example may take only `import jlink_fast` for granted."""
    names = {"jlink_fast": jlink_fast}
    example = doctest.DocTestParser().get_doctest(function.__doc__, names, function.__name__, None, None)
    assert any(step.want for step in example.examples), "the docstring has no example that shows a result"
    report = []
    assert not doctest.DocTestRunner(verbose=False).run(example, out=report.append).failed, "".join(report)
