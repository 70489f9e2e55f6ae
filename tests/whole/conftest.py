"""The whole product: every feature installed and every opt-in on."""

import pytest

NOTES = "# Notes\n\n## Retries\n\nA download is tried at most 7 times. That is the retry limit.\n\n## Owners\n\nOps.\n"


@pytest.fixture
def furnish(tmp_path_factory):
    """Give a home skills, a folder of files and every opt-in."""

    def furnish(host, jev=None, **settings):
        host.files = tmp_path_factory.mktemp("files")
        (host.files / "notes.md").write_text(NOTES)
        host.add_skill("pdf-tools", "Merge, split and fill in PDF files and forms", "Merge PDF files with qpdf.")
        host.add_skill("pdf-scans", "Turn scanned PDF files into text with OCR", "Run OCR on each scanned page.")
        host.add_skill("calendar", "Add, move and list calendar events", "Use the calendar tool for events.")
        host.configure_everything({"evidence_finder_root": str(host.files), **settings}, jev=jev)
        return host

    return furnish


@pytest.fixture
def faults():
    """The receipts of features that broke. Jev failing is not one of them."""
    return lambda host: [
        (r.feature, r.event, r.reason, r.detail) for r in host.receipts() if r.reason.startswith("feature_")
    ]


@pytest.fixture(autouse=True)
def kernel_never_raises(caplog):
    """The kernel catches its own exceptions too, so that none reaches Hermes, and logs them."""
    yield
    assert [record.getMessage() for record in caplog.get_records("call") if " raised " in record.getMessage()] == []
