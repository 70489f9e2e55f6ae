"""Python's names by what they do. A name that starts with a dot is a method of any object."""

from functools import cache

_NAMES = {
    "pure": """abc array base64 binascii bisect calendar cmath collections colorsys copy csv dataclasses datetime
        decimal difflib enum fnmatch fractions functools glob hashlib heapq html ipaddress itertools json keyword
        locale math platform pprint random re secrets statistics string struct sysconfig textwrap time tomllib
        unicodedata uuid zlib zoneinfo urllib.parse os.path importlib.metadata __future__ ast.parse ast.dump ast.walk
        ast.literal_eval io.StringIO io.BytesIO operator.itemgetter os.getcwd os.listdir os.scandir os.walk os.stat
        os.cpu_count os.getpid os.getuid os.uname os.name os.sep os.urandom os.access os.readlink os.getloadavg
        os.linesep pathlib.PurePath shutil.which shutil.disk_usage site.getsitepackages socket.gethostname
        ssl.OPENSSL_VERSION sqlite3.sqlite_version multiprocessing.cpu_count subprocess.PIPE subprocess.DEVNULL
        subprocess.STDOUT subprocess.CalledProcessError sys.argv sys.exit sys.executable sys.maxsize sys.path
        sys.platform sys.prefix sys.stdin sys.stdout sys.stderr sys.version sys.version_info sys.getsizeof
        sys.getdefaultencoding sys.getrecursionlimit sys.byteorder typing.Any typing.Optional typing.List typing.Dict
        typing.NamedTuple yaml.safe_load yaml.safe_load_all yaml.safe_dump yaml.dump hermes_tools.search_files
        hermes_tools.web_search hermes_tools.web_extract hermes_tools.json_parse hermes_tools.shell_quote
        hermes_tools.retry""",
    "constructors": "pathlib.Path pathlib.Path.cwd pathlib.Path.home",
    "provided": "hermes_tools yaml",
    "local": "hermes_tools matplotlib numpy pandas polars scipy yaml PIL",
    "network": "ftplib http imaplib smtplib socket xmlrpc",
    "data": "matplotlib numpy pandas polars scipy seaborn sklearn sympy tempfile torch PIL",
    "dynamic": """__builtins__ __import__ __loader__ __spec__ breakpoint compile delattr eval exec getattr globals
        help locals setattr vars time.clock_settime .read_pickle pandas.read_pickle .to_sql""",
    "gateways": "os sys subprocess shutil builtins bltns codecs io modules posix importlib inspect types operator",
    "public_dunders": "__doc__ __file__ __init__ __name__ __path__ __version__",
    "shell": """os.system os.popen subprocess.run subprocess.call subprocess.check_call subprocess.check_output
        subprocess.Popen subprocess.getoutput subprocess.getstatusoutput hermes_tools.terminal terminal""",
    "gated": "hermes_tools.terminal hermes_tools.read_file hermes_tools.write_file hermes_tools.patch",
    "open": "open io.open codecs.open gzip.open .open",
    "read": ".read_text .read_bytes hermes_tools.read_file pandas.read_csv",
    "overwrite": ".write_text .write_bytes hermes_tools.write_file hermes_tools.patch write_file",
    # Data libraries' writers, by their last name, since most are methods.
    "savers": """to_csv to_parquet to_excel to_json to_pickle to_feather to_hdf to_html to_markdown to_latex to_xml
        to_orc to_stata to_string to_netcdf ExcelWriter HDFStore write_csv write_parquet write_json write_ndjson
        write_ipc write_excel write_avro sink_csv sink_parquet sink_ipc sink_ndjson save savez savez_compressed savetxt
        savemat save_npz savefig imsave mmwrite tofile memmap""",
    "path_keywords": "path path_or_buf path_or_buffer excel_writer buf file filename file_name fname fp f",
    "create": ".mkdir .touch .symlink_to .hardlink_to .link_to os.mkdir os.makedirs",
    "permit": ".chmod .lchmod os.chmod os.chown",
    "transfer": """.rename .replace os.rename os.replace os.symlink os.link shutil.copy shutil.copy2 shutil.copyfile
        shutil.copytree shutil.move""",
    "remove": """.unlink .rmdir .rmtree os.remove os.unlink os.rmdir os.removedirs os.truncate shutil.rmtree
        pathlib.Path.unlink pathlib.Path.rmdir""",
    "path_methods": """.open .read_text .read_bytes .write_text .write_bytes .mkdir .touch .chmod .lchmod .symlink_to
        .hardlink_to .link_to .rename .replace .unlink .rmdir""",
    "sql": ".execute .executemany .executescript",
    "send": "patch put put_object sendall sendmail storbinary",
    "container_methods": """cancel drop flush forward merge push release remove reset reset_index rotate scale shutdown
        submit truncate""",
}


@cache
def names(kind: str) -> frozenset[str]:
    return frozenset(_NAMES[kind].split())
