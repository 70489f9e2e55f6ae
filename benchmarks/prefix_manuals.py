"""How often the right manual follows a message, on requests that nothing was fitted or tuned on.

python benchmarks/prefix_manuals.py --data DATA [--mcp FILE]
"""

import argparse
from pathlib import Path

from prefix_rows import HELD_OUT, everyday_talk, mcp_tools, metatool, sections, typed
from tools.file_tools import PATCH_SCHEMA, READ_FILE_SCHEMA, SEARCH_FILES_SCHEMA, WRITE_FILE_SCHEMA
from tools.terminal_tool import TERMINAL_SCHEMA

from hermes_switchyard.prompt import ToolSpec
from hermes_switchyard_embeddings.local import LocalEmbedder
from hermes_switchyard_prefix.everyday import AT_FIRST
from hermes_switchyard_prefix.likely import known
from hermes_switchyard_prefix.likely.defined import Definitions
from hermes_switchyard_prefix.likely.ranking import likely
from hermes_switchyard_prefix.likely.request import Request

FRESH = Path(__file__).parents[1] / "tests/prefix/fresh_requests.txt"
EVERYDAY = (PATCH_SCHEMA, READ_FILE_SCHEMA, SEARCH_FILES_SCHEMA, TERMINAL_SCHEMA, WRITE_FILE_SCHEMA)


def score(title, tools, embedder, needing, needing_none):
    definitions = Definitions(tools)
    definitions.vectors = embedder.embed_many(definitions.texts)
    for by_meaning in (True, False):

        def attached(text, by_meaning=by_meaning):
            return set(likely(Request(text, embedder.embed(text) if by_meaning else None), definitions)) - AT_FIRST

        counts = {"found": (sum(not attached(text).isdisjoint(right) for text, right in needing), len(needing))}
        for name, texts in needing_none.items():
            counts[f"needless on {name}"] = (sum(bool(attached(text)) for text in texts), len(texts))
        figures = (f"{name} {count}/{total} ({count / total:.1%})" for name, (count, total) in counts.items())
        print(f"{title}, by {'meaning' if by_meaning else 'words'}: {', '.join(figures)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--mcp", type=Path)
    args = parser.parse_args()
    embedder, fresh = LocalEmbedder().fetch(), sections(FRESH)
    needing_none = {
        "written": fresh.pop("none"),
        "people's": typed(args.data, HELD_OUT),
        "public": everyday_talk(args.data, HELD_OUT),
    }
    rows = [(text, heading.split()) for heading, texts in fresh.items() for text in texts]
    everyday = {schema["name"]: schema["description"] for schema in EVERYDAY}  # they compete with MCP tools
    own = [ToolSpec(name, everyday.get(name, ""), {}) for name in sorted(known.names())]
    score("Hermes's tools", own, embedder, [row for row in rows if row[1][0] in known.names()], needing_none)
    if args.mcp:
        needing = [row for row in rows if row[1][0] not in known.names()]
        score("MCP tools", [*own, *mcp_tools(args.mcp)], embedder, needing, needing_none)
    tools, needing, others = metatool(args.data, HELD_OUT)
    score("MetaTool", tools, embedder, needing, {"its own": others})


if __name__ == "__main__":
    main()
