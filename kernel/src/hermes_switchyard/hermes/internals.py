"""Every internal of Hermes's that the kernel relies on: where it is, what for, and what happens without it."""

from ..contract.internals import Internals

INTERNALS = Internals()
_add = INTERNALS.add

# The serving profile

HOME = _add("hermes_constants:get_hermes_home", "finding the serving profile", "HERMES_HOME is used")
CONFIG = _add("hermes_cli.config:load_config_readonly", "reading settings", "config.yaml is read directly")
SECRET = _add("agent.secret_scope:get_secret", "reading the serving profile's keys", "the environment is read")
SECRET_SCOPE = _add(
    "agent.secret_scope:current_secret_scope",
    "masking the values of the profile's keys",
    "only those in the environment are masked by value",
)
SCRUBBER = _add("agent.redact:redact_sensitive_text", "redaction", "nothing is sent to hosted services")

# Who is there

PLUGIN_MANAGER = _add(
    "hermes_cli.plugins:_manager",
    "reaching the CLI and the order of hooks",
    "the CLI counts as unattended",
    attribute=True,
)
CLI = _add(
    "hermes_cli.plugins:_cli_ref",
    "telling the interactive CLI from `chat -q`",
    "the CLI counts as unattended: it shows no receipt lines, and a gate blocks in place of asking",
    attribute=True,
)
SESSION_VARIABLE = _add(
    "gateway.session_context:get_session_env", "recognising a single query", "the environment is read"
)
PLATFORMS = _add(
    "gateway.platform_registry:platform_registry",
    "recognising chat platforms that plugins add",
    "they count as unattended",
)
IN_REVIEW = _add(
    "tools.skill_provenance:is_background_review",
    "telling the background review from the user's turn",
    "it is known only by its thread's name",
)

# Who sent a gateway's message

_NO_CHANGES = "nobody can change settings from a chat"
_NO_CONVERSATION = "`/switchyard` in a chat does not know which conversation it is in"
GATEWAY = _add("gateway.run:_gateway_runner_ref", "recognising a gateway", "it is known only by its messages")
SLASH_POLICY = _add("gateway.slash_access:policy_for_source", "knowing a gateway's admins", _NO_CHANGES)
RUNNER_POLICY = _add(
    "gateway.slash_access:policy_for_runner_source",
    "knowing the admins of each profile that a gateway serves",
    "the gateway's own admins count",
    optional=True,
)
SESSION_KEY = _add("gateway.run:_session_key_for_source", "finding a chat's session", _NO_CONVERSATION, attribute=True)
PEEK_SESSION = _add("gateway.session:peek_session_id", "finding a chat's session", _NO_CONVERSATION, attribute=True)

# The running agent

ACTIVE_AGENT = _add(
    "agent.subagent_lifecycle:get_active_subagent_parent",
    "finding the agent behind a hook",
    "it is looked for on the stack",
    optional=True,
)
TOOL_NAMES = _add(
    "agent.agent_init:valid_tool_names",
    "saying how one of our tools is called",
    "notes name the tool alone",
    attribute=True,
)
STREAM = _add(
    "agent.agent_init:stream_delta_callback",
    "showing receipt lines under a streamed reply",
    "they are appended to the reply",
    attribute=True,
)
CONTEXT_BESIDE_IMAGES = _add(
    "agent.turn_context:compose_multimodal_context_part",
    "knowing that a message with images keeps injected context",
    "none is injected there",
    optional=True,
)
CONTEXT_AFTER_MERGING = _add(
    "agent.message_metadata:MERGED_TURN_PREFIX",
    "knowing that a message merged into an unanswered one keeps injected context",
    "none is injected there",
    optional=True,
)

# Hooks and tools

HOOKS = _add(
    "hermes_cli.plugins:_hooks",
    "running a gate after other plugins' hooks",
    "its question can hide a later plugin's block",
    attribute=True,
)
MIDDLEWARE = _add(
    "hermes_cli.plugins:_middleware",
    "editing a request before other plugins do",
    "on Hermes 0.19 our edit can displace an earlier plugin's",
    attribute=True,
)
TOOL_REGISTRY = _add(
    "tools.registry:registry",
    "calling Hermes's tools from a command, and checking ours",
    "such calls fail, and `status` cannot say which tools are registered",
)
TOOL_DISCOVERY = _add(
    "tools.registry:discover_builtin_tools", "loading Hermes's tools in a command", "calling them there fails"
)

# Requests to the main model

_RESENDING = ("sending a refused request again at once", "that takes one of Hermes's retries, and about 3 s")
REQUEST_MIDDLEWARE = _add("hermes_cli.middleware:apply_llm_request_middleware", *_RESENDING)
EXECUTION_MIDDLEWARE = _add("hermes_cli.middleware:run_llm_execution_middleware", *_RESENDING)
SEND_STREAMING = _add("agent.turn_api_call, run_agent:_interruptible_streaming_api_call", *_RESENDING, attribute=True)
SEND_WHOLE = _add("agent.turn_api_call, run_agent:_interruptible_api_call", *_RESENDING, attribute=True)
NO_STREAMING = _add(
    "agent.chat_completion_helpers:_disable_streaming",
    "resending unstreamed where Hermes does not stream",
    "the request is streamed",
    attribute=True,
)
ANTHROPIC_CLIENT = _add(
    "agent.agent_init:_anthropic_client",
    "keeping Hermes's beta headers beside ours",
    "a request with an effort marker has only ours",
    attribute=True,
)
SESSIONS = _add(
    "agent.agent_init:_session_db",
    "carrying lasting edits into a compacted or branched conversation",
    "one is recognised only by its opening",
    attribute=True,
)
TOOL_ALIASES = _add(
    "agent.anthropic_adapter:_OAUTH_TOOL_NAME_REVERSE_ALIASES",
    "knowing tools that an Anthropic subscription renames",
    "they go by the route's names",
    optional=True,
)
BILLING_ROUTE = _add("agent.usage_pricing:resolve_billing_route", "pricing tokens offline", "prices are unknown")
PRICE_LIST = _add("agent.usage_pricing:_lookup_official_docs_pricing", "pricing tokens offline", "prices are unknown")

# The command line

ACTIVE_PROFILE = _add(
    "hermes_cli.profiles:get_active_profile", "picking the console script's profile", "the default one is used"
)
PROFILE_FOLDER = _add(
    "hermes_cli.profiles:get_profile_dir", "picking the console script's profile", "the default one is used"
)
LOAD_DOTENV = _add(
    "hermes_cli.env_loader:load_hermes_dotenv", "loading keys in the console script", "only exported keys are seen"
)
SECRET_PROMPT = _add("hermes_cli.secret_prompt:masked_secret_prompt", "asking for a key", "Python's prompt is used")
SAVE_SECRET = _add("hermes_cli.config:save_env_value", "saving a key", "`setup` says where to put it")
FORGET_PROVIDER = _add(
    "hermes_cli.auth:clear_provider_auth", "taking our entry out of auth.json", "`uninstall` says to do it by hand"
)
LOADED_PLUGINS = _add(
    "hermes_cli.plugins:_plugin_manager", "checking our tools", "`status` cannot say which are registered"
)
DISCOVERED = _add(
    "hermes_cli.plugins:_discovered", "checking our tools", "`status` cannot say which are registered", attribute=True
)
TOOLSETS = _add("toolsets:TOOLSETS", "telling Hermes's toolsets from ours", "all count as ours")
