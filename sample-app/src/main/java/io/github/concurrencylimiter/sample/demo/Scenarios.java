package io.github.concurrencylimiter.sample.demo;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.sample.exports.ExportService;
import io.github.concurrencylimiter.spring.LimiterRegistry;
import org.springframework.http.HttpStatus;
import org.springframework.stereotype.Component;
import org.springframework.web.server.ResponseStatusException;

/** What the page's four buttons do. The numbers suit the limits in application.yaml. */
@Component
class Scenarios {

    record Scenario(String limiter, Burst.Script script) {}

    /** Lets a visitor see one group of calls before the next arrives. */
    private static final long PAUSE_MILLIS = 1_000;

    private final Targets targets;
    private final ShopRequests shop;
    private final ExportService exports;
    private final LimiterRegistry limiters;

    Scenarios(Targets targets, ShopRequests shop, ExportService exports, LimiterRegistry limiters) {
        this.targets = targets;
        this.shop = shop;
        this.exports = exports;
        this.limiters = limiters;
    }

    Scenario named(String name) {
        return switch (name) {
            case "checkout" -> new Scenario("database", this::checkoutsInAFlood);
            case "tenants" -> new Scenario("exports", this::noisyTenant);
            case "observe" -> new Scenario("search", this::observeThenEnforce);
            case "stuck" -> new Scenario("carrier", this::stuckCall);
            default ->
                throw new ResponseStatusException(
                        HttpStatus.BAD_REQUEST, "name must be checkout, tenants, observe or stuck");
        };
    }

    private void checkoutsInAFlood(Burst burst) throws InterruptedException {
        burst.send(40, "Browsing", shop.browsing(), ofSeconds(3));
        Thread.sleep(PAUSE_MILLIS);
        burst.send(6, "Checkouts", shop.checkouts(), ofMillis(600));
    }

    private void noisyTenant(Burst burst) throws InterruptedException {
        burst.send(30, "Noisy tenant", exportsOf("noisy"), ofMillis(1_500));
        Thread.sleep(PAUSE_MILLIS);
        burst.send(2, "Quiet tenant A", exportsOf("a"), ofMillis(1_500));
        burst.send(2, "Quiet tenant B", exportsOf("b"), ofMillis(1_500));
    }

    private Target exportsOf(String tenant) {
        return Target.withoutFallback("exports", work -> exports.export(tenant, work));
    }

    private void observeThenEnforce(Burst burst) throws InterruptedException {
        ConcurrencyLimiter limiter = limiters.get("search");
        Target search = targets.limitedBy("search");
        long countedBefore = limiter.stats().wouldReject();
        limiter.setObserveOnly(true);
        try {
            burst.send(12, "While observing", search, ofSeconds(3)).await();
        } finally {
            limiter.setObserveOnly(false);
        }
        Thread.sleep(PAUSE_MILLIS);
        long counted = limiter.stats().wouldReject() - countedBefore;
        burst.send(12, "While enforcing (observing counted " + counted + ")", search, ofSeconds(3));
    }

    private void stuckCall(Burst burst) throws InterruptedException {
        Target carrier = targets.limitedBy("carrier");
        burst.send(1, "The stuck call", carrier, ofMinutes(1));
        Thread.sleep(PAUSE_MILLIS);
        for (int i = 0; i < 6; i++) {
            burst.send(1, "The others", carrier, ofSeconds(1)).await();
        }
    }
}
