import os

# Haystack reports usage from the moment it is imported. LangSmith traces only when asked, which a shell may have done.
os.environ["HAYSTACK_TELEMETRY_ENABLED"] = "False"
for prefix in ("LANGSMITH", "LANGCHAIN"):
    os.environ[f"{prefix}_TRACING"] = os.environ[f"{prefix}_TRACING_V2"] = "false"
