from tests.views.conftest import browser, personal, private, serving, visit  # noqa: F401
