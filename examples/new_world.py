"""Talk about a farm, on a scene graph. Attributes, values and their words are only data."""

import hps

FARM = hps.World(
    attributes={
        "age": ["young", "adult", "old"],
        "posture": ["standing", "lying"],
        "coat": ["black", "white", "spotted"],
        "species": ["cow", "goose", "pony"],
    },
    words={"animal": "thing", "calf": "young cow", "calves": "young cows", "horse": "pony"},
    plurals={"goose": "geese", "species": "species"},
    degrees={"young": ["younger", "youngest"], "old": ["older", "oldest"]},
)
ANIMALS = {
    "young lying spotted cow": (-2, -2),
    "old standing black cow": (0, -1),
    "adult standing white goose": (1, 1),
    "young standing white goose": (3, 1),
    "adult lying black pony": (1, 4),
}
RECORD = {
    "objects": [
        dict(zip(FARM.schema, words.split(), strict=True)) | {"3d_coords": [x, y, 0]}
        for words, (x, y) in ANIMALS.items()
    ]
}

if __name__ == "__main__":
    chat = hps.Agent(world=FARM).start(hps.Scene.from_clevr(RECORD, FARM))
    for question in (
        "How many geese are there?",
        "What is the age of the rightmost one?",
        "What coat does the oldest animal have?",
        "Is the calf standing or lying?",
        "Are there more black animals than horses?",
    ):
        print(question, chat.say(question).text)
