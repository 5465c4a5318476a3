"""Finds API keys, tokens and passwords, by their issuers' prefixes or by the key before them."""

import re
from collections.abc import Iterator

from ...core.search import Span

_PREFIXES = (
    r"sk[-_]|[rp]k_(?:live|test)_|gh[pousr]_|github_pat_|gl(?:pat|rt|dt|ptt|sa|c)[-_]|xox[a-z][-.]|"
    r"xapp-|AIza|ya29\.|1//0|GOCSPX-|hf_|lsv2_|ls__|gsk_|xai-|pplx-|tvly-|r8_|nvapi-|csk-|fw_|"
    r"pcsk_|jina_|fc-|npm_|pypi-|rubygems_|dckr_pat_|SG\.|whsec_|xkeysib-|key-|re_|shp(?:at|ca|pa|"
    r"ss)_|sq0(?:atp|csp)-|EAA[A-Za-z]|do[opr]_v1_|dapi|hv[sb]\.|dp\.(?:st|pt)\.|lin_api_|ntn_|"
    r"secret_|ATATT|ATBB|sntry[su]_|sbp_|sb_secret_|nfp_|figd_|PMAK-|NRAK-|ph[xs]_|pat-|tskey-|"
    r"pscale_|pul-|rnd_|AGE-SECRET-KEY-|[a-z]{2,10}[_-](?:live|secret|sk|pat|apikey)[_-]"
)
_PREFIXED = re.compile(
    rf"(?<![A-Za-z0-9])(?:(?:{_PREFIXES})(?P<body>[\w-]{{16,400}}+(?:\.[\w-]{{16,400}}+){{0,3}}=?=?)"
    r"|(?:AKIA|ASIA)[A-Z\d]{16}|SK[a-f\d]{32}|[a-f\d]{32}-us\d\d?|\d{8,10}:AA[\w-]{30,40}"
    r"|(?<![_-])eyJ[\w-]{8,}+\.eyJ[\w-]++\.[\w-]*+|[MNO][\w-]{23,25}\.[\w-]{6}\.[\w-]{27,40})",
    re.ASCII,
)
_REST = re.compile(r"[\w-]*+", re.ASCII)
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----(?:[\w\s+/=:,\\]|-(?!-))*+"
    r"(?:-----END [A-Z ]{1,40}-----)?",
    re.ASCII,
)
_IN_URL = re.compile(
    r"://[\w.%+-]{0,64}:([^\s@/\"']{3,200})@|hooks\.slack\.com/services/([\w/]{20,100})"
    r"|discord\.com/api/webhooks/([\w/-]{20,150})| (?:-u|--user) [\w.@-]{1,64}:([^\s\"']{4,200})",
    re.ASCII,
)
_TOKEN_LABEL = re.compile(
    r"(?:key|token|secret|credentials?|authorization|auth|bearer|basic|[?&]sig|密钥|令牌|キー|토큰)"
    r"(?:[_-](?:base|value)| for \w{1,20})?(?: is| was|是|为|は)?[\\\"'`*\s:=>]{0,8}+"
    r"(?<![A-Za-z_-])(?=(?P<value>[A-Za-z0-9_.+/~-]{15,2000}+=?=?))",
    re.IGNORECASE,
)
_NO_CREDENTIAL = re.compile(
    r"(?:page|next|continuation|sync|cursor|idempotency|sort|partition|primary|foreign|cache|"
    r"object|s3|row|public|issue|project|dedupe?|routing|translation)[ _-]?$",
    re.IGNORECASE,
)
_PASSWORD = re.compile(
    r"(?:pass(?:word|wd|phrase|wort)|(?<![a-z])pwd|_pass|contraseña|mot de passe|senha|пароль|密码|"
    r"パスワード|(?<=[_-])secret|api_?key)(?:[\\\"'*]{0,4} ?(?P<sign>[:=])[ *]{0,4}| is:? |是|は)"
    r"""(?:\\{0,4}(?P<quote>["'`])(?P<quoted>[^\n"'`\\]{4,200})\\{0,4}(?P=quote)"""
    r"""|(?P<bare>(?:(?![\\"'`;,]|&\w{1,20}=)[!-~]){4,200}))""",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(
    r"[$%]?[<{\[(]|\$[A-Z_]+$|[*•xX.]+$|your|os\.|process\.|[\w.]+[(\[]|"
    r"(?:none|null|true|false|string|required|optional|redacted|hidden)\W?$",
    re.IGNORECASE,
)
_LONG_RUN = re.compile(r"[A-Za-z0-9]{16,}")
_LETTER_THEN_DIGIT = re.compile(r"[A-Za-z]\d")


def api_keys(text: str) -> Iterator[Span]:
    for found in _PREFIXED.finditer(text):
        if not found["body"] or _looks_random(found["body"]):
            rest = _REST.match(text, found.end())
            yield found.start(), rest.end() if rest else found.end()
    yield from (found.span() for found in _PRIVATE_KEY.finditer(text))
    for found in _IN_URL.finditer(text):
        if not _PLACEHOLDER.match(found[found.lastindex or 0]):
            yield found.span(found.lastindex or 0)
    yield from _labelled_tokens(text)
    yield from _passwords(text)


def _labelled_tokens(text: str) -> Iterator[Span]:
    position = 0
    while found := _TOKEN_LABEL.search(text, position):
        value, position = found["value"].rstrip("."), found.end("value")
        if _looks_random(value) and not _NO_CREDENTIAL.search(
            text, max(found.start() - 16, 0), found.start()
        ):
            yield found.start("value"), found.start("value") + len(value)


def _passwords(text: str) -> Iterator[Span]:
    """A password can be any word, so in a sentence it needs a digit or a sign to count."""
    for found in _PASSWORD.finditer(text):
        group = "quoted" if found["quoted"] else "bare"
        value = found[group] if found["quoted"] else found[group].rstrip(".)}")
        ends_line = text[found.end() : found.end() + 1] in "\r\n" and value == found[group]
        is_assigned = found["quoted"] or found["sign"] == "=" or (found["sign"] and ends_line)
        is_word = value.rstrip("!?:").replace("-", "").isalpha()
        if value and not _PLACEHOLDER.match(value) and (is_assigned or not is_word):
            yield found.start(group), found.start(group) + len(value)


def _looks_random(value: str) -> bool:
    """Unlike a name made of words, a key mixes letters and digits, or has a long unbroken run."""
    if len(_LETTER_THEN_DIGIT.findall(value)) >= 3:
        return True
    return any(
        not run.isalpha() or run.islower() or sum(map(str.isupper, run)) * 4 > len(run)
        for run in _LONG_RUN.findall(value)
    )
