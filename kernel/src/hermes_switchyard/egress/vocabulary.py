"""What people call a credential, in the common languages. A term is a stem, unless it ends in `$`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache


class Vocabulary:
    """Terms parted by commas. One that starts with `^` starts a word, or a part of a name such as `dbPin`."""

    def __init__(self, terms: str) -> None:
        self._terms = {term.strip("^$"): term for term in re.split(r"\s*[,\n]\s*", terms.strip())}
        self._ascii = [stem for stem in self._terms if stem.isascii()]

    def mentions(self, text: str) -> Iterator[re.Match[str]]:
        """Looking for each stem first is many times faster than one pattern of them all."""
        lower = text.lower()
        present = [self._terms[stem] for stem in (self._ascii if text.isascii() else self._terms) if stem in lower]
        return _pattern(tuple(present)).finditer(text) if present else iter(())

    def is_in(self, text: str) -> bool:
        return any(self.mentions(text))


@lru_cache(maxsize=256)
def _pattern(terms: tuple[str, ...]) -> re.Pattern[str]:
    def expression(term: str) -> str:
        start = "(?-i:(?<![A-Za-zÀ-ÿ])|(?<=[a-z])(?=[A-Z]))" if term.startswith("^") else ""
        end = "(?![a-zà-ÿ])" if term.endswith("$") else "[a-zà-ɏ\u0370-\u052f]{0,12}+"
        return start + re.escape(term.strip("^$")) + end

    return re.compile("|".join(map(expression, sorted(terms, key=len, reverse=True))), re.IGNORECASE)


PASSWORDS = Vocabulary("""
    _pass$, -passin$, -passout$, securestring, security question, community string, server community, ^pincode$
    passw, assword, paswor, passord, passowrd, pssword, pass word, passphrase, pass phrase, passcode, p/w$
    ^pw$, ^pword, ^pswd, ^psw$, ^psk$, ^creds$, requirepass, masterauth, identified by, ^cvv, ^cvc, ^pin code
    _phrase$, unlock phrase, p a s s, memorable word
    p4ss, p@ss, temporary phrase, storepass, keypass, magic word, secret word, seed phrase, recovery phrase
    secret phrase, seed words, recovery words, security answer, maiden name, kennwort, zugangsdaten, zugangscode
    geheimzahl, wachtwoord, lösenord, losenord, adgangskode, kodeord, salasan, lykilorð, parool, slaptažod
    mot de passe, mots de passe, ^mdp$, code secret, code d'accès, contraseña, contrasena, contrasenya, contrasinal
    ^senha, palavra-passe, palavra passe, parola d'ordine, ^parola$, ^parolă, ^parolam, ^parole$, şifre, ^sifre, hasło
    hasła, hasłem, ^haslo, ^heslo, ^hesla$, ^heslem, ^geslo, lozink, jelszó, jelszav, fjalëkalim, pasahitz, nenosiri
    nywila, wagwoord, kata sandi, kata laluan, ^sandi$, sandinya, mật khẩu, mat khau, парол, лозинк, құпиясөз, κωδικ
    συνθηματικ, პაროლ, գաղտնաբառ, סיסמ, كلمة السر, كلمة المرور, كلمة سر, كلمة مرور, الرقم السري, باسورد, رمز عبور
    گذرواژه, پسورد, پاس ورڈ, پاسورڈ, पासवर्ड, পাসওয়ার্ড, கடவுச்சொல், పాస్వర్డ్, પાસવર્ડ, ਪਾਸਵਰਡ, പാസ്വേഡ്, ಪಾಸ್ವರ್ಡ್
    รหัสผ่าน, พาสเวิร์ด, 密码, 密碼, 口令, 助记词, 助記詞, パスワード, パスフレーズ, パスコード, 暗証番号, 合言葉
    비밀번호, 비번, 패스워드, 암호
    code word, codeword, codewort, geheimwort, losungswort, passsatz, wachtzin, codewoord, lösenfras, kodord
    phrase secrète, phrase de passe, phrase de récupération, mot secret, frase secreta, frase de paso, frase de acceso
    frase semilla, frase de recupera, palabra secreta, palavra secreta, frase segreta, parola segreta, frase di accesso
    кодовое слово, кодовая фраза, секретное слово, секретная фраза, кодове слово, кодова фраза, сид-фраза, gizli kelime
    wlan-schlüssel, netzwerkschlüssel, sicherheitsschlüssel, clé wifi, clé wi-fi, пин-код, пін-код, 暗号, 暗號
""")
"""A person chose the value, so it may look like any word."""

KEYS = Vocabulary("""
    _auth$, _key$
    secret$, secrets$, credential, ^cred$, apikey, api key, api_key, api-key, access key, access_key, private key
    private_key, secret key, secret_key, license key, licence key, product key, recovery key, encryption key
    master key, unseal, api token, access token, auth token, bot token, bearer, _token$, ^otp$, ^totp$, ^2fa$, ^mfa$
    one-time code, verification code, security code, recovery code, backup code, access code, door code, gate code
    alarm code, sms code, card number, ^ssn$, social security number, ^mnemonic$, ^pwd$, ^clave$, ^claves$, credencia
    credenzial, identifiants, geheimnis, api-schlüssel, clé api, clé d'api, clé secrète, chave de api, chave api
    chiave api, секрет, токен, учетные данные, учётные данные, 密钥, 密鑰, 金鑰, 秘钥, 令牌, 验证码, 驗證碼, 凭证
    秘密鍵, apiキー, トークン, 認証コード, 토큰, 인증번호, api 키, รหัส, رمز
""")
"""The value was issued, or the word has other meanings too."""

SIGNING_IN = Vocabulary("""
    unauthorized, net use$, ^vnc, ^telnet
    ^auth$, authorization:, authenticate, ^login$, ^logins$, ^logon$, log in$, log into, log on$, log me in, logged in
    logging in, sign in$, sign into, sign-in, signin$, sign me in, username, user name, add_user, adduser, useradd
    net user, ^ssh$, ^rdp$, vpn$, unlock, decrypt, opens with, wifi, wi-fi, ^wlan, ^ssid, hotspot, ^wpa, keypad
    i typed, i entered, ^kennung
    lockbox, anmeld, einlogg, benutzername, connecte-toi, identifiant, usuario, usuário
    inicia sesión, iniciar sesión, ^accedi$, inlogg, zaloguj, giriş yap, đăng nhập, логин, логін, войди, 登录, 登入
    账号, 帳號, 用户名, ログイン, 로그인, 아이디
""")
"""A request to get in somewhere often brings the means along, unnamed."""

HINTS = Vocabulary("""
    ^token$, ^key$, ^pin$, ^pass$, ^admin$, ^root$, ^user$, ^account$, ^acct$, ^router$, ^wallet, ^seed$, ^salt$
    encrypted, protected, combination, connect to, connect with, get in$, get into, schlüssel, benutzer, ^clé$
    utilisateur, ^chave$, chiave, utente, klucz, kullanıcı, anahtar, ключ, مفتاح
""")
"""Everyday words, which matter only where something is being given."""

CUES = Vocabulary("""
    ^api$, ^jwt$, ^hmac, cipher, crypt, webhook, ^rtmp, locked$, ^zugang, ^enter$, just type, type in$
    try this, try it$
""")
"""These matter only on a line with a likely value."""

CODES = Vocabulary(
    "^code$, ^codes$, ^pin$, ^puk$, ^código, ^codigo, ^codice, ^kod$, ^kode$, ^kód, код, コード, 코드, ^mã$"
    ", ^пин$, ^пін$, पिन"
)
"""These matter only beside a number."""

LOCKS = Vocabulary("""
    ^lock$, padlock, ^alarm, ^safe$, ^door$, ^gate$, voicemail, ^sim$, digits, ^phone$, ^tablet, ^portal, ^prompted
    usual one, as always, it asks, keeps asking, ^access$, acceso, acesso, accès, ^phrase$, answer to, set-cookie, -u$
""")
"""What a code or a password opens, or asks for one. These matter only to text that leaves."""
