import roofshare


class LeastServed(roofshare.Policy, name="least-served"):
    """The tenant with the least GPU time so far goes first."""

    def start(self, scenario: roofshare.Setup, orders: roofshare.Orders) -> None:
        self.served = [0.0] * len(scenario.tenants)
        self.ranked = set[int]()

    def decide(self, view: roofshare.View, orders: roofshare.Orders) -> None:
        for head in view.kernels:
            if head.kernel and head.sequence not in self.ranked:
                self.ranked.add(head.sequence)
                orders.kernels[head.stream].rank = self.served[head.tenant]
                self.served[head.tenant] += head.kernel.time_alone
