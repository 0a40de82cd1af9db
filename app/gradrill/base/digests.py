import hashlib


def digest_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
