import torch
from mambapy.mamba import MambaBlock, MambaConfig

from rtscreen_models.layers.mamba import Mamba
from rtscreen_models.layers.tiled_conv import Widen


def seeded():
    torch.manual_seed(0)
    return Mamba(32, inner=64, states=8, kernel=4, lanes=2), torch.randn(2, 3, 8, 32)


@torch.no_grad()
def test_each_lane_is_mambapys_block():
    ours, tokens = seeded()
    for parameter in ours.parameters():
        parameter += 0.1 * torch.randn_like(parameter)
    for lane in range(2):
        theirs = MambaBlock(MambaConfig(32, n_layers=1, d_state=8, expand_factor=2, d_conv=4))
        theirs.load_state_dict(
            {
                "in_proj.weight": ours.into[lane].T,
                "conv1d.weight": ours.taps[lane].T[:, None],
                "conv1d.bias": ours.tap_bias[lane].flatten(),
                "x_proj.weight": ours.select[lane].T,
                "dt_proj.weight": ours.to_step[lane].T,
                "dt_proj.bias": ours.step_bias[lane].flatten(),
                "A_log": ours.log_rate[lane, 0, 0].T,
                "D": ours.skip[lane].flatten(),
                "out_proj.weight": ours.out[lane].T,
            }
        )
        torch.testing.assert_close(ours(tokens, torch.ones(1))[lane], theirs(tokens[lane]))


def test_stepping_equals_scanning():
    mamba, tokens = seeded()
    state, outputs = None, []
    for token in tokens.unbind(2):
        output, state = mamba.step(token, state)
        outputs.append(output)
    torch.testing.assert_close(torch.stack(outputs, 2), mamba(tokens, torch.ones(1)))


def test_padding_leaves_no_trace():
    mamba, tokens = seeded()
    mask = (torch.arange(8) >= 5).float()[:, None]
    torch.testing.assert_close(mamba(tokens, mask)[:, :, 5:], mamba(tokens[:, :, 5:], mask[5:]))


def test_tiled_widening_has_the_plain_values_and_gradients():
    torch.manual_seed(0)
    widen, maps = Widen(4, 6).double(), torch.randn(5, 4, 45, 8).double().requires_grad_()

    def outcome(training):
        output = widen.train(training)(maps)
        return output, *torch.autograd.grad(output.square().sum(), (maps, *widen.parameters()))

    torch.testing.assert_close(outcome(True), outcome(False))
