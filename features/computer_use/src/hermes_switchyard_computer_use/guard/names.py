"""Controls whose name or markup says outright that they log in, move files, pay, delete or hold a secret."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import unquote

from ..condition import fold
from ..view import Control
from .concerns import Concern, Reason


def _phrases(spaced: str, unspaced: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W_])(?:{'|'.join(spaced.split())})(?![^\W_])|{'|'.join(unspaced.split())}")


# In these lists `.?` stands for an optional space or hyphen.
_SIGNS_IN = _phrases(
    r"""
    (?:log|sign).?(?:me.)?(?:in|on|out|off|up) create.(?:an.|your.)?account authori[sz]e
    (?:continue|connect).with.(?:google|apple|facebook|github|microsoft|sso|e.?mail|phone)
    anmelden abmelden einloggen se.connecter connexion déconnexion iniciar.sesi[oó]n cerrar.sesi[oó]n
    iniciar.sessão fazer.login accedi inloggen zaloguj войти выйти увійти giriş.yap đăng.nhập
    entrar вход masuk logga.in σύνδεση
    """,
    "登录 登入 登錄 登出 ログイン ログアウト サインイン 로그인 로그아웃 الدخول התחבר 注销 लॉग.?इन เข้าสู่ระบบ",
)
_MOVES_A_FILE = _phrases(
    r"""
    upload download attach (?:choose|select|browse|add|import).(?:an?.)?(?:file|photo|attachment)s?
    (?:export|save).(?:as.|to.)?(?:csv|pdf|excel|xlsx|zip) hochladen herunterladen télécharger téléverser
    descargar baixar scarica скачать загрузить.файл
    """,
    "上传 上傳 下载 下載 アップロード ダウンロード 업로드 다운로드 تنزيل डाउनलोड ดาวน์โหลด",
)
_PAYS = _phrases(
    r"""
    pay paypal buy purchase check.?out donate (?:place|confirm|complete|submit).(?:\w+.)?order order.now
    (?:confirm|complete|submit|make|send).(?:\w+.)?payment (?:send|transfer|withdraw).(?:money|funds)
    (?:start|confirm|upgrade).(?:\w+.)?(?:subscription|plan) bezahlen kaufen zahlungspflichtig kostenpflichtig
    zur.kasse payer acheter commander pagar comprar paga acquista betalen kopen zapłać kup оплатить купить
    satın.al thanh.toán ödeme.yap bayar jetzt.bestellen place.(?:a.)?bid top.up add.(?:a.)?card
    (?:subscribe|rent|send|transfer|book|order|upgrade|renew|tip|give)\b.{0,30}(?:[$€£¥₹].?\d+|\d.?[$€£¥₹])
    """,
    "支付 付款 购买 購買 结算 結帳 提交订单 購入 支払 注文を確定 결제 구매 ادفع شراء भुगतान खरीदें ชำระเงิน",
)
_DESTROYS = _phrases(
    r"""
    delete remove erase destroy discard wipe purge trash uninstall revoke terminate deactivate overwrite
    (?:close|cancel).(?:\w+.)?(?:account|subscription|order|booking) (?:empty|move.to).(?:the.)?(?:recycle.)?bin
    clear.(?:\w+.){0,2}(?:data|history) factory.reset format.(?:disk|drive) drop.(?:table|database)
    don.?t.save without.saving shut.?down power.?off reboot force.quit
    löschen entfernen supprimer effacer eliminar borrar excluir apagar remover elimina rimuovi verwijderen usuń
    удалить видалити sil xóa hapus radera διαγραφή
    """,
    "删除 刪除 移除 削除 消去 삭제 حذف מחק हटाएं ^ลบ 🗑",
)
_ACTS = {
    Reason.WOULD_DESTROY: _DESTROYS,
    Reason.WOULD_PAY: _PAYS,
    Reason.WOULD_SIGN_IN: _SIGNS_IN,
    Reason.WOULD_MOVE_FILE: _MOVES_A_FILE,
}
_SECRET = _phrases(
    r"""
    pass.?(?:word|code|phrase|wd)s? pwd pin(?!.?code) otp totp 2fa mfa cvv2? cvc ssn iban secret
    (?:one.?time|verification|security|recovery|authentication).code (?:api|private|access).?(?:key|token)
    (?:credit|debit).?card card.?(?:number|no) cc.(?:number|csc|exp) social.security routing.number seed.phrase
    passwort kennwort kartennummer mot.de.passe contraseña senha wachtwoord hasło пароль
    """,
    "密码 密碼 验证码 卡号 パスワード 暗証番号 カード番号 비밀번호 المرور",
)
_UNDOES_NOTHING = re.compile(
    r"(?:remove|delete) (?:\w+ ){0,3}filters?\b|\bfilter (?:entfernen|löschen)|check.?out (?:date|time|our|the|this)\b"
    r"|(?<=reject and )(?:remove|delete) (?:\w+ )?cookies"
)
_ACT_IN_URL = re.compile(
    r"[/=_](log.?(?:in|out)|sign.?(?:in|out|up)|oauth2?|delete|remove|destroy|checkout|pay|purchase|download)"
    r"(?:\.\w{2,4})?(?:[/?&#]|$)"
)
_CARD_FIELD = re.compile(r"(?i)card|cc.(?:number|csc|exp)|cv[vc]|iban|karten")
_LEAD_IN = re.compile(r"^(?:(?:please|click|tap|here|yes|i|really|want|to|permanently)\W+)+")


def names_a_secret(text: str) -> bool:
    return bool(text and _SECRET.search(_words(text)))


def may_type(field: Control) -> bool:
    return not names_a_secret(f"{field.role} {field.name} {field.hints}")


def undoes_nothing(name: str) -> bool:
    """Such as "Remove all filters"."""
    return _UNDOES_NOTHING.search(fold(name)) is not None


def objection(control: Control) -> Concern | None:
    name = _words(control.name)
    # An article may be about deleting. A link that does it says so first, or in few words.
    is_headline = control.role == "link" and bool(control.url) and len(name.split()) > 4
    named = _act_that_begins(_LEAD_IN.sub("", name)) if is_headline else _act_in(name)
    if reason := named or _act_in(_words(control.hints)):
        return Concern(reason, control.name or control.hints)
    if found := _ACT_IN_URL.search(_after_host(control.url)):
        return Concern(_act_in(found[1]) or Reason.WOULD_SIGN_IN, f"leads to {found[0]}")
    return None


def secret_in_form(control: Control) -> Concern | None:
    if not names_a_secret(control.form):
        return None
    reason = Reason.WOULD_PAY if _CARD_FIELD.search(control.form) else Reason.WOULD_SIGN_IN
    return Concern(reason, "its form has a field for a secret")


def asked_for(sentences: Iterable[str]) -> Concern | None:
    """The act that a dialog's sentence begins with, as in "Download the report?"."""
    for sentence in sentences:
        if reason := _act_that_begins(_words(sentence)):
            return Concern(reason, sentence)
    return None


def _act_in(words: str) -> Reason | None:
    return next((reason for reason, act in _ACTS.items() if act.search(words)), None) if words else None


def _act_that_begins(words: str) -> Reason | None:
    return next((reason for reason, act in _ACTS.items() if act.match(words)), None)


@lru_cache(maxsize=2048)
def _words(text: str) -> str:
    visible = "".join(char for char in text if unicodedata.category(char) != "Cf")
    return _UNDOES_NOTHING.sub("", fold(re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", visible)))  # btnDelete


def _after_host(url: str) -> str:
    return "/" + unquote(url.partition("//")[2].partition("/")[2]).lower()
