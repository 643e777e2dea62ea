from plan_council.flow import Graph
from plan_council.nodes.review.steps import Approval, BatchProposal, Consensus, Debate, Output, ReviewInput


def create_flow() -> Graph:
    start, proposal, debate = ReviewInput(), BatchProposal(), Debate()
    consensus, approval, output = Consensus(), Approval(), Output()

    start >> proposal
    start - "unchanged" >> output
    for stage in (proposal, debate):
        stage - "debate" >> debate
        stage - "consensus" >> consensus
        stage - "output" >> output
    consensus - "approval" >> approval
    consensus - "output" >> output
    approval - "redraft" >> consensus
    approval - "output" >> output
    return Graph(start)
