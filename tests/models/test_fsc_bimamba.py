import pytest
import torch

from rtscreen_models.settings import FscBiMambaSettings

SHAPES = {"maps": (3, 45, 32), "descriptors": (140,)}


def build(**settings):
    torch.manual_seed(0)
    return FscBiMambaSettings(**settings).build(SHAPES, 1).eval()


def test_it_is_within_a_tenth_of_the_papers_size():
    assert sum(p.numel() for p in build().parameters()) == pytest.approx(93_807, rel=0.1)


@pytest.mark.parametrize("without", [None, "tfme", "fsde", "adtf", "bimamba"])
def test_every_parameter_takes_part(without):
    network = build(without=without).train()
    tokens = network.encode({name: torch.rand(16, *shape) for name, shape in SHAPES.items()})
    logits = network.decide(tokens.view(2, 8, -1), torch.ones(2, 8))
    (logits.windows.square().sum() + logits.block.square().sum()).backward()
    assert [name for name, p in network.named_parameters() if p.grad is None] == []


def test_context_flows_both_ways_and_padding_is_ignored():
    network, tokens = build(), torch.randn(1, 8, 64)
    mask = (torch.arange(8) >= 3).float()[None]
    before = network.decide(tokens, mask)
    for place, other in ((3, 7), (7, 3)):
        changed = tokens.clone()
        changed[0, place] = torch.randn(64)
        assert not torch.equal(
            network.decide(changed, mask).windows[0, other], before.windows[0, other]
        )
    unpadded = network.decide(tokens[:, 3:], mask[:, 3:])
    torch.testing.assert_close((before.windows[:, 3:], before.block), unpadded[:2])
