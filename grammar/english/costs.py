"""What counts for and against a parse. The parse with the least sum of costs wins.

A rule costs nothing unless it is named here. Choose a cost by what the reading should lose to:

    about 0.1       another reading of the same words that is just as natural
    about 0.5       any natural reading, though it wins against a last resort
    1               a last resort: every reading but another last resort
    2 or more       even a last resort
    below 0         nothing: the words form an idiom that would otherwise be taken apart
"""

RULES = {
    "_elided_there": 1,  # how many cubes are
    "_further_modifiers": 1,  # a modifier belongs to the nearest noun that it suits
    "bare_number": 1,  # number of cubes
    "bare_plural": 1,  # how many of cubes
    "counted_things": 1,  # only one cylinder
    "demonstrative": 1,  # what is that made of
    "description": 1,  # a comparison more often begins a predicate than ends a noun phrase
    "elided_term": 1,  # the number of cubes plus spheres
    "elliptical": 1,
    "headless": 1,  # the blue
    "lone_quantifier": 1,  # are any red
    "lone_setting": 1,
    "postposed": 3,  # anything red
    "side": 1,  # is it left
    "statement": 1,
    "terse": 1,  # cube color
    "topic": 1,  # the cube, is it red
    "unspecific": 1,  # what is behind the cube
    "verbless": 2,  # both big?
}
"""For every alternative of a rule of the .lark files."""

PLUGIN = -100
"""A plug-in's construction wins against any built-in reading of its words."""

# Nouns and noun phrases
NON_NOUNS = 1  # non-cubes
NON_NOUN = 0.95
NOUN_AS_ADJECTIVE = 0.1  # cube objects
COMPOUND = 0.6  # a known adjective or compound wins, as in "orange juice"
PARTICIPLE_AS_ADJECTIVE = 0.3  # "wearing shoes" are no kind of shoes
LIST_OF_VALUES = -0.1  # red, green or blue cubes
NEXT_IN_TURN = 2  # the third ball
OFFERED_BY_PLACE = 1.5  # the second one
PART_OF_A_BARE_NOUN = 3  # "the shape of the cubes" is hardly one of them
JOINED_MODIFIER = 0.5
EXCEPTION_TO_ONE = 2  # the red cube except ...
REPEATED_ATTRIBUTE = 2  # the red cube that is blue
THE_ONE_KIND = 0.5  # the one shiny thing
THAT_WITHOUT_NOUN = 2.5  # in "is that rubber", it is a pronoun
SINGULAR_FOR_PLURAL = 1  # all the cube
ALL_OF_THEM = 0.1  # the two of them
SERIES = 0.1

# Places and comparisons
CORNER = -0.1  # "the front right cube" is not the front one of the right cubes
BETWEEN_A_PAIR = -0.2
JOINED_ANCHOR = 1  # an "and" after an anchor more likely joins something larger
ANCHOR_WITHOUT_ARTICLE = 0.5  # behind red cube
REGION_AND_RELATION = 1.5  # at the back behind the cube
RANKING_AS_PREDICATE = 0.02
EITHER_DEGREE = -0.1  # bigger or smaller than it
UNSPOKEN_MATCH = 0.5  # do any match
UNSPOKEN_TWIN = 0.7  # are they identical
NO_OTHER_OF_ITS_KIND = -0.5
ONLY_ONE_OF_ITS_KIND = -2

# Predicates and clauses
AS_SAID_BEFORE = 1.5  # the one that isn't
KIND_AS_PREDICATE = 0.01  # is it a cube
NOUN_AS_QUALITY = 0.65  # is the tie silk
BARE_NOUN = 0.7  # "is the clock on a train car" does not ask whether it is a car
OBJECT_AS_PREDICATE = 0.3  # is it the cube
PRONOUN_AS_PREDICATE = 2  # is the cube it
LIKE_A_MODEL = -0.1  # blue like the ball
LABELLED_VALUE = 1  # of color red
NAMED_RELATION = 0.05  # "in the picture" is rather no relation at all
OBJECT_RELATIVE = 1.2  # the hat he is wearing
TURNED_RELATION = 0.5  # with a cube behind it
SUBJECT_WITH_ANCHOR = 0.25  # a subject is as short as it can be
SUBJECT_WITHOUT_ARTICLE = 0.5
ALL_AFTER_ONE = 1  # it is all red
QUANTIFIER_LAST = 1  # they are red both
THERE_IS_THE = 0.5
BARE_PRESENCE = 1.5  # is a cube (present)
REPEATED_VALUES = 0.1  # are there any repeated colors
JOINED_CLAUSES = 0.4
GAPPED_ALTERNATIVE = 1.2  # is the cube red or the ball blue
ALL_BUT_ONE = -0.5

# Questions
SINGULAR_COUNTED = 0.2  # how many cube
UNSPOKEN_SUBJECT = 0.5  # "how many sleeping dogs" counts dogs
COUNT_LAST = 1  # cubes, how many
COUNT_OF_NOUNS = 1.5  # "how many shapes" counts objects if it can
COUNT_OF_KINDS = 0.6
COUNT_OF_VALUES = 0.1
BY_FREQUENCY = -0.1  # what color appears twice
SHARED_VALUE = -0.1
OPTIONS_OFFERED = -0.5  # what shape is it, a cube or a ball
LOOSE_OWNER = 0.5  # the color of any cube
VALUE_ALREADY_GIVEN = 0.5  # the color of the thing that is red
UNSPOKEN_OWNER = 0.9  # of what color is?
LATE_MODIFIER = 2  # what is the cube made of that is green
WHICH_WITHOUT_PREDICATE = 2
WHICH_WITHOUT_NOUN = 0.2
WHICH_IS_NEARER = -0.5
WHAT_IS_IT = -1.5

# Fragments and discourse
NEW_KIND = -0.5  # and spheres?
NEW_RELATION = -0.1  # and under the chair?
BARE_EXISTENCE = 0.5  # a cube left of it?
CONTRAST = 1  # the cube, not the ball
IDENTIFICATION = 0.9  # it's the big one
VERBLESS_QUESTION = -0.2  # the cube red?
VERBLESS_NAME = 0.5  # "the cube furthest left" names an object
NEW_SUBJECT = -1.3  # is the shiny ball?
RUN_ON = 0.6
RUN_ON_RELATIVE = 3  # "there is a cube which is red" only states
AFTERTHOUGHT = 1.5
LONE_SETTING = 2.5
CONDITION_LAST = 1.5
