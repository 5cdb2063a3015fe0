"""The small words of a question for a thing, in four languages. All are without accents, as often typed."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Language:
    name: str  # as the stemmer knows it
    framing: str  # those that only say that a thing is being looked for
    linking: str  # articles, and what joins the words of a name
    with_: str
    in_: str
    not_: str  # which, just before one of those, rule a room out
    phrases: dict[str, str]  # other openings than "where", and times


_WHEN, _COLOUR, _COUNT = "when did i see", "what colour was", "how many"
OPENINGS = _WHEN, _COLOUR, _COUNT

# In the order of the glossary's columns.
LANGUAGES = (
    Language(
        "italian",
        "dove dov e sono era erano sta stanno si trova trovano ho hai ha abbiamo avete lasciato lasciati "
        "lasciate lasciata messo messa messi messe visto vista visti viste posato appoggiato appeso perso "
        "finito finita finiti finite trovo cerco cerca non piu caso favore ultima volta che mai sai ciao",
        "il lo la l i gli le un una uno mio mia miei mie nostro nostra di d del dello della dell dei delle "
        "degli da a per",
        "con col coi",
        "in nel nello nella nell",
        "non tranne eccetto",
        {"quando": _WHEN, "di che colore": _COLOUR, "quanti": _COUNT, "quante": _COUNT}
        | {"ieri": "yesterday", "oggi": "today", "stamattina": "this morning", "ieri sera": "last night"},
    ),
    Language(
        "spanish",
        "donde adonde esta estan estaba estaban he has ha hemos deje dejado dejamos puse puesto vi visto "
        "viste colgue colgado guarde guardado meti metido perdi perdido quedo quedaron encuentro busco "
        "busca no por favor ultima vez que fue yo se me sabes hola",
        "el la los las un una mi mis nuestro nuestra de del para a y",
        "con",
        "en",
        "no excepto salvo menos",
        {"cuando": _WHEN, "de que color": _COLOUR, "cuantos": _COUNT, "cuantas": _COUNT}
        | {"ayer": "yesterday", "hoy": "today", "esta manana": "this morning", "anoche": "last night"},
    ),
    Language(
        "french",
        "ou est sont etait etaient ce c que qu j je ai as a avez vous tu t il elle se trouve trouvent laisse "
        "laisses laissee mis mise pose range vu vus vue accroche perdu passe passes passee passees cherche "
        "ne n pas plus pour derniere fois s plait te sais bonjour",
        "le la les l un une des mon ma mes notre nos de d du en et",
        "avec au aux",
        "dans",
        "pas sauf",
        {"quand": _WHEN, "de quelle couleur": _COLOUR, "combien de": _COUNT}
        | {
            "hier": "yesterday",
            "aujourd hui": "today",
            "ce matin": "this morning",
            "hier soir": "last night",
        },
    ),
    Language(
        "german",
        "wo wohin ist sind war waren liegt liegen lag steht stehen stand hangt habe hab hast haben hat hatte "
        "ich du wir gelassen lassen gelegt hingelegt abgelegt gestellt hingestellt abgestellt getan hingetan "
        "gesehen gehangt aufgehangt hingehangt verloren geblieben hin finde suche nicht zuletzt zum letzte "
        "letzten mal denn bitte eigentlich nur bloss irgendwo weisst hallo",
        "der die das den dem ein eine einen mein meine meinen meinem meiner unser unsere aus von vom fur und",
        "mit",
        "in im",
        "nicht ausser",
        {"wann": _WHEN, "welche farbe": _COLOUR, "wie viele": _COUNT, "gestern abend": "last night"}
        | {"gestern": "yesterday", "heute": "today", "heute morgen": "this morning"},
    ),
)
