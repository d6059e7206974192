"""Look into a network and its trace, edit it, write one by hand, and draw the result.

python examples/inspect_and_edit.py [DRAWING.html]
"""

import sys

import hps
from hps.datasets import sample_picture

agent = hps.Agent()
chat = agent.start(sample_picture())

print("# A network, before it runs")
network = agent.parse("What color is the leftmost thing?")
print(network, network.to_networkx(), sep="\n")

print("\n# Its trace")
turn = chat.run(network)
for step in turn.trace:
    print(f"{step.kind:<12} {step.primitive:<12} {step.output}")
last = turn.trace[-1]
print(f"P({last.matter} is {last.output}) = {last.probabilities[last.output]:.3f}")
print(f"It attended to {(last.attention > 0.5).mean():.0%} of the picture.")

print("\n# The same network, with its last step changed")
query = network.calls[-1]
edited = network.with_calls(hps.Call(query.output, "query", (query.inputs[0], "material")))
print(chat.run(edited))

print("\n# One written by hand, which refers to that object")
written = hps.Network.parse("""
    ?memory = get-memory(); ?topic = get-last-topic(?memory); ?all = get-context()
    ?found = find-in-context(?topic, ?all); ?it = unique(?found)
    ?alike = same(?all, ?it, material)
    ?number = count(?alike)
""")
print(chat.run(written))

print("\n# A type error names its step, and nothing runs")
try:
    chat.run(hps.Network.parse("?all = get-context(); ?color = query(?all, color)"))
except hps.NetworkError as error:
    print(error)

print("\n# A failed turn keeps its trace up to the failure")
failed = chat.say("What size is the yellow cube?")
print(failed, [step.primitive for step in failed.trace])

if len(sys.argv) > 1:
    chat.export(sys.argv[1])
