"""Write the multilingual model's layers as an ONNX graph without weights: `python training/embeddings/graph.py`.

The weights come from the publisher's file when the model is loaded, under the names that they have there.
"""

from onnx import TensorProto, helper, save

from hermes_switchyard_embeddings.multilingual import GRAPH

LAYERS, HEADS, WIDTH, INNER_WIDTH, EPSILON = 6, 12, 384, 1536, 1e-12
RUNTIME = "com.microsoft"


class Graph:
    def __init__(self):
        self.nodes, self.weights = [], []

    def add(self, operator, *inputs, **attributes):
        output = f"{operator}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def weight(self, name, *shape, kind=TensorProto.FLOAT):
        tensor = TensorProto(name=name, dims=shape, data_type=kind, data_location=TensorProto.EXTERNAL)
        tensor.external_data.add(key="location", value="given-at-load")
        self.weights.append(tensor)
        return name

    def dense(self, tokens, name, rows=WIDTH, columns=WIDTH):
        matrix = self.weight(f"{name}.weight", rows, columns, kind=TensorProto.INT8)
        scale, bias = self.weight(f"{name}.scale", columns), self.weight(f"{name}.bias", columns)
        return self.add("DynamicQuantizeMatMul", tokens, matrix, scale, "", bias, domain=RUNTIME)

    def norm(self, tokens, name):
        scale, bias = (self.weight(f"{name}.LayerNorm.{part}", WIDTH) for part in ("weight", "bias"))
        return self.add("LayerNormalization", tokens, scale, bias, epsilon=EPSILON)

    def output(self, tokens, before, name, rows=WIDTH):
        return self.norm(self.add("Add", self.dense(tokens, f"{name}.dense", rows), before), name)

    def layer(self, tokens, wanted, name):
        """The next state of `wanted`, which are some or all of `tokens`."""
        query = self.dense(wanted, f"{name}.attention.self.query")
        key, value = (self.dense(tokens, f"{name}.attention.self.{part}") for part in ("key", "value"))
        attended = self.add("MultiHeadAttention", query, key, value, num_heads=HEADS, domain=RUNTIME)
        attended = self.output(attended, wanted, f"{name}.attention.output")
        inner = self.dense(attended, f"{name}.intermediate.dense", columns=INNER_WIDTH)
        return self.output(self.add("Gelu", inner, domain=RUNTIME), attended, f"{name}.output", INNER_WIDTH)


def main():
    graph = Graph()
    tokens = graph.norm("tokens", "embeddings")
    for layer in range(LAYERS - 1):
        tokens = graph.layer(tokens, tokens, f"encoder.layer.{layer}")
    # The sentence's vector is its first token's, so the last layer computes no other.
    first = graph.add("Gather", tokens, graph.add("Constant", value_ints=[0]), axis=1)
    vector = graph.layer(tokens, first, f"encoder.layer.{LAYERS - 1}")

    given = helper.make_tensor_value_info("tokens", TensorProto.FLOAT, [1, "length", WIDTH])
    made = helper.make_tensor_value_info(vector, TensorProto.FLOAT, [1, 1, WIDTH])
    body = helper.make_graph(graph.nodes, "encoder", [given], [made], graph.weights)
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid(RUNTIME, 1)]
    save(helper.make_model(body, opset_imports=opsets, ir_version=8), GRAPH)


if __name__ == "__main__":
    main()
