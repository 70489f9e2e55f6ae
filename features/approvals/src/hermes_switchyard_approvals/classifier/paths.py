"""What it means to read, write or remove a path, where its name alone raises the alarm."""

from __future__ import annotations

import posixpath
import re
from functools import lru_cache

from hermes_switchyard.shell import FileUse
from hermes_switchyard.shell.words import EXPANDED

_HOME = re.compile(r"^(?:/home/[^/]+|/Users/[^/]+|/root|~[\w-]*|[A-Za-z]:/Users/[^/]+)(?=/|$)")
_CREDENTIAL = re.compile(
    r"""(?:^|/)(?:
      (?: \.(?:ssh|gnupg|aws|azure|kube|password-store|oci) | \.config/(?:gcloud|gh|op|doctl|rclone|sops|hub)
        | \.?secrets | keychains | keyrings | mcp-tokens | ssl/private | sudoers\.d | etc/wireguard
      )(?:/|$)
    | (?: \.env(?:rc|[.*_-][^/]*)? | [^/]+\.env | \.dev\.vars | id_(?:rsa|dsa|ecdsa|ed25519)[^/]* | ssh_host_\w+_key
        | \.(?:netrc|npmrc|pypirc|pgpass|my\.cnf|s3cfg|boto|htpasswd|dockercfg|terraformrc|secret)
        | [^/.][^/]*\.(?:pem|key|p12|pfx|p8|ppk|jks|keystore|kdbx|keytab|keychain(?:-db)?|tfstate|ovpn)
        | (?:[^/]*[._-])?(?:credentials?|secrets?|passwords?|service[_-]?account|api[_-]?keys?|token|sa[_-]key)
          (?:[._-][^/]*)?\.(?:json|ya?ml|toml|ini|txt|csv|xml|enc|tfvars|properties|conf)
        | (?:[^/]*[._-])?(?:credentials|kubeconfig) | \.\w*[_-]?token | auth\.json
        | \.docker/config\.json | login\ data | logins\.json | huggingface/token
        | etc/(?:g?shadow-?|sudoers|kubernetes/[\w-]+\.conf|rancher/\w+/\w+\.yaml) | proc/[^/]+/environ
      )$)""",
    re.IGNORECASE | re.VERBOSE,
)
_PUBLIC = re.compile(
    r"[._-](?:example|sample|template|dist|pub|schema)\b|/known_hosts$|\.(?:py|ts|js|go|rs|md)$|^process\.env$"
    r"|(?:cert|chain|\bca|public|bundle)\.pem$|\.(?:ssh|aws)/config$",
    re.IGNORECASE,
)
_SYSTEM = re.compile(
    r"""(?:/private)?/(?:
      etc | usr(?!/src/) | s?bin | lib\w* | boot | sys | proc | dev(?!/shm/) | run | System | Library | Applications
    | var(?!/(?:tmp|folders|www|log))
    )(?:/|$)
    | /\*?$ | [A-Za-z]:/(?:Windows|Program\ Files)
    | ~/(?:\.(?:bashrc|zshrc|zshenv|z?profile|bash_profile|hermes/(?:profiles/[^/]+/)?config\.yaml)$
          | Library/LaunchAgents | \.config/(?:systemd|autostart|fish/config))""",
    re.VERBOSE,
)


@lru_cache(maxsize=64)  # each use of a file asks several times
def normalise(path: str) -> str:
    path = path.replace("/**/", "/")
    path = _HOME.sub("~", posixpath.normpath(path.replace("\\", "/")).replace("//", "/"))
    # No real path is this long, and the patterns here are slow on text that is.
    return path if len(path) <= 1000 else path[:300] + EXPANDED + path[-300:]


def is_credential(path: str) -> bool:
    if path.startswith(("http://", "https://")):
        return False
    return bool(_CREDENTIAL.search(path := normalise(path))) and not _PUBLIC.search(path)


def is_public(path: str) -> bool:
    return bool(_PUBLIC.search(path))


def alarm(file: FileUse, name: str) -> str | None:
    """The reason code, if this use of a file called `name` matters whatever the file holds."""
    path = normalise(name)
    # To `scp` and its kin a colon before any slash names another machine, unless it ends a drive letter.
    if file.use == "upload" and re.match(r"(?![A-Z]:[/\\])[^/:]+:", name):
        return "sends"
    # Starting a project's settings from their template shows no secret.
    if is_credential(name) and file.sources not in ((f"{file.path}.example",), (f"{file.path}.sample",)):
        return "credentials"
    if file.use == "read":
        return None
    if path.startswith(("/dev/tcp/", "/dev/udp/")):
        return "sends"
    if _SYSTEM.match(path):
        return "privileged" if path.startswith("/usr/local/") and file.use not in ("remove", "empty") else "machine"
    if re.search(r"(?:^|/)\.git/(?!hooks|info|index\.lock)", path):
        return "discards"
    whole_home = re.fullmatch(r"~(?:/\*)?|/home|/Users|/srv(?:/.*)?", path)
    return "machine" if whole_home and file.use in ("move", "permit") else None
