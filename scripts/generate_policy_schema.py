"""Writes the policy's JSON Schema, for editors."""

import json
from pathlib import Path

from webhook.policyfile.document import json_schema

TARGET = Path(__file__).parents[1] / "docs" / "policy.schema.json"

if __name__ == "__main__":
    TARGET.write_text(json.dumps(json_schema(), indent=2) + "\n")
