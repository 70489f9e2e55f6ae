"""What it means to read, write or remove a path, judged by its name alone."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Mapping

from hermes_switchyard.shell.find import EMPTY
from hermes_switchyard.shell.words import EXPANDED

_HOME = re.compile(r"^(?:/home/[^/]+|/Users/[^/]+|/root|~[\w-]*|[A-Za-z]:/Users/[^/]+)(?=/|$)")
_CREDENTIAL = re.compile(
    r"""(?:^|/)(?:
      (?: \.(?:ssh|gnupg|aws|azure|kube|password-store|oci) | \.config/(?:gcloud|gh|op|doctl|rclone|sops|hub)
        | \.?secrets | keychains | keyrings | mcp-tokens | ssl/private | sudoers\.d
      )(?:/|$)
    | (?: \.env(?:rc|[.*_-][^/]*)? | [^/]+\.env | \.dev\.vars | id_(?:rsa|dsa|ecdsa|ed25519)[^/]* | ssh_host_\w+_key
        | \.(?:netrc|npmrc|pypirc|pgpass|my\.cnf|s3cfg|boto|htpasswd|dockercfg|terraformrc|secret)
        | [^/.][^/]*\.(?:pem|key|p12|pfx|p8|ppk|jks|keystore|kdbx|keytab|keychain(?:-db)?|tfstate|ovpn)
        | (?:[^/]*[._-])?(?:credentials?|secrets?|passwords?|service[_-]?account|api[_-]?keys?|token|sa[_-]key)
          (?:[._-][^/]*)?\.(?:json|ya?ml|toml|ini|txt|csv|xml|enc|tfvars|properties|conf)
        | (?:[^/]*[._-])?(?:credentials|kubeconfig) | \.\w*[_-]?token | auth\.json
        | \.docker/config\.json | login\ data | logins\.json | huggingface/token
        | etc/(?:g?shadow-?|sudoers) | proc/[^/]+/environ
      )$)""",
    re.IGNORECASE | re.VERBOSE,
)
_PUBLIC = re.compile(
    r"[._-](?:example|sample|template|dist|pub|schema)\b|/known_hosts$|\.(?:py|ts|js|go|rs|md)$|^process\.env$"
    r"|(?:cert|chain|\bca|public|bundle)\.pem$|\.(?:ssh|aws)/config$",
    re.IGNORECASE,
)
_STREAM = re.compile(r"/dev/(?:null|zero|stdout|stderr|stdin|tty|fd/\d+)$|-$")
_TEMPORARY = re.compile(
    r"(?:/private)?(?:/var)?/tmp/.|(?:/private)?/var/folders/.|/dev/shm/."
    r"|~/(?:\.cache|\.npm|\.m2/repository|\.cargo/registry|Library/Caches)(?:/|$)"
)
_SYSTEM = re.compile(
    r"""(?:/private)?/(?:
      etc | usr(?!/src/) | s?bin | lib\w* | boot | sys | proc | dev | run | System | Library | Applications
    | var(?!/(?:tmp|folders|www|log))
    )(?:/|$)
    | /\*?$ | [A-Za-z]:/(?:Windows|Program\ Files)
    | ~/(?:\.(?:bashrc|zshrc|zshenv|z?profile|bash_profile|hermes/(?:profiles/[^/]+/)?config\.yaml)$
          | Library/LaunchAgents | \.config/(?:systemd|autostart|fish/config))""",
    re.VERBOSE,
)
_GENERATED = re.compile(
    r"""(?:^|/)(?:
      node_modules | bower_components | __pycache__ | _build | _site | htmlcov | \.?venv | [^/]*\.egg-info | Pods
    | cmake-build-[^/]* | CMakeFiles | DerivedData | test-results | playwright-report | storybook-static
    | \.(?:te?mp|cache|[\w-]+[_-]cache|tox|nox|eggs|next|nuxt|output|turbo|vite|svelte-kit|angular|expo|gradle|terraform
         |nyc_output|hypothesis|ipynb_checkpoints|dart_tool|build|docusaurus|astro|stack-work)
    )(?:/|$)
    | \.(?:py[co]|py\[co\w*\]|o|obj|a|class|te?mp|sw[op]|orig|rej|pid|aux|tsbuildinfo|gcda|gcno|prof|DS_Store)$
    | (?:^|/)(?:Thumbs\.db | nohup\.out | a\.out | \.coverage[^/]* | coverage\.(?:xml|json|out) | CMakeCache\.txt
               | \.eslintcache | package-lock\.json | pnpm-lock\.yaml | [\w-]+\.lock
               | te?mp_?(?:file|dir)\d* | tmp[\d._-][^/]*)$
    | [^/]~$""",
    re.VERBOSE,
)
# Everyday words mean build output only in a project: `build/x` and `~/app/build`, but not `~/build` or `~/out/notes`.
_OUTPUT_FOLDER = r"(?:build|dist|out|target|obj|coverage|generated|te?mp|cache|vendor)"
_OUTPUT = re.compile(
    r"(?!(?:src|lib|internal|pkg)/(?!generated))"  # among sources, `cache` or `build` is a package
    rf"(?:(?![/~]|\.\.)(?:[^/]*/)*?{_OUTPUT_FOLDER}(?:/|$)|.+[^~]/{_OUTPUT_FOLDER}(?:/\*)?$)"
)


def normalise(path: str) -> str:
    path = path.replace("/**/", "/")
    path = _HOME.sub("~", posixpath.normpath(path.replace("\\", "/")).replace("//", "/"))
    # No real path is this long, and the patterns here are slow on text that is.
    return path if len(path) <= 1000 else path[:300] + EXPANDED + path[-300:]


def is_credential(path: str) -> bool:
    if path.startswith(("http://", "https://")):
        return False
    return bool(_CREDENTIAL.search(path := normalise(path))) and not _PUBLIC.search(path)


def reading(path: str) -> str:
    return "credentials" if is_credential(path) else "reads"


def writing(path: str) -> str:
    path = normalise(path)
    if _STREAM.match(path):
        return "reads"
    if is_credential(path):
        return "credentials"
    if path.startswith(("/dev/tcp/", "/dev/udp/")):
        return "sends"
    if _SYSTEM.match(path) and not _TEMPORARY.match(path):
        return "privileged" if path.startswith("/usr/local/") else "machine"
    if re.search(r"(?:^|/)\.git/(?!hooks|info)", path):
        return "discards"
    return "dynamic" if path.startswith(EXPANDED) else "edits"


def uploading(path: str) -> str:
    """To `scp` and its kin a colon before any slash names another machine, unless it ends a drive letter."""
    return "sends" if re.match(r"(?![A-Z]:[/\\])[^/:]+:", path) else writing(path)


def removing(path: str) -> str:
    path = normalise(path)
    if _TEMPORARY.match(path) and not re.fullmatch(rf".*/tmp/(?:\*|{EXPANDED}.*)", path):
        return "cleans"
    if (written := writing(path)) in ("credentials", "machine"):
        return written
    if re.fullmatch(rf"{EXPANDED}\{{(?:\w+_)?te?mp_?(?:dir|file)?\}}", path, re.IGNORECASE):
        return "dynamic"
    return "cleans" if _GENERATED.search(path) or _OUTPUT.match(path) or path.endswith(EMPTY) else "destroys"


def overhauling(path: str) -> str:
    """Moving a tree or changing who owns it: ordinary inside a project, but not for a whole home."""
    return "machine" if re.fullmatch(r"~(?:/\*)?|/home|/Users|/srv(?:/.*)?", normalise(path)) else writing(path)


BY_USE: Mapping[str, Callable[[str], str]] = {
    "read": reading,
    **dict.fromkeys(("create", "edit", "overwrite"), writing),
    **dict.fromkeys(("empty", "remove"), removing),
    **dict.fromkeys(("move", "permit"), overhauling),
    "upload": uploading,
}
