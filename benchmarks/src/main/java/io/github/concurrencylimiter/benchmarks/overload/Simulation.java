package io.github.concurrencylimiter.benchmarks.overload;

import static io.github.concurrencylimiter.benchmarks.overload.VirtualTime.MILLISECOND;
import static io.github.concurrencylimiter.benchmarks.overload.VirtualTime.SECOND;

import com.netflix.concurrency.limits.Limit;
import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.benchmarks.overload.Phase.Quirk;
import io.github.concurrencylimiter.internal.gate.LimitRule.Ending;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** One scenario in virtual time, on one thread, through real limiters. Only Netflix's Vegas draws unseeded numbers. */
final class Simulation {

    private static final long BETWEEN_CLIENT_STARTS = 1300 * MILLISECOND;
    private static final long REFUSAL_NANOS = MILLISECOND;

    private final Scenario scenario;
    private final Contender contender;
    private final long epoch;
    private final SplittableRandom arrivals;
    private final SplittableRandom durations;
    private final List<Client> clients = new ArrayList<>();
    private final List<PhaseResult> results = new ArrayList<>();
    private final List<Integer> limits = new ArrayList<>();

    private final ArrayDeque<Call> inLimiterQueues = new ArrayDeque<>();
    private final ArrayDeque<Call> inBackendQueue = new ArrayDeque<>();
    private final VirtualTime time = new VirtualTime();
    private int busyServers;
    private long arrived;
    /** Of the present phase. */
    private int second;

    private Simulation(Scenario scenario, Contender contender, long seed) {
        this.scenario = scenario;
        this.contender = contender;
        this.arrivals = new SplittableRandom(seed);
        this.durations = arrivals.split();
        this.epoch = arrivals.nextLong(1L << 60);
        for (int i = 0; i < scenario.clients(); i++) {
            clients.add(new Client(epoch + i * MILLISECOND * scenario.clockSkewMillis()));
        }
    }

    static Simulation run(Scenario scenario, Contender contender, long seed) {
        Simulation simulation = new Simulation(scenario, contender, seed);
        scenario.phases().forEach(simulation::runPhase);
        return simulation;
    }

    List<PhaseResult> results() {
        return results;
    }

    /** The sum of the clients' limits at the end of each second. */
    List<Integer> limits() {
        return limits;
    }

    private void runPhase(Phase phase) {
        results.add(new PhaseResult(scenario, phase, phase.work().medianNanos()));
        if (contender == Contender.IDEAL || (contender == Contender.STALE && results.size() == 1)) {
            int share = (phase.servers() + clients.size() - 1) / clients.size();
            clients.forEach(client -> client.limiter.setMaxConcurrent(share));
        }
        long nextArrival = time.now();
        for (second = 0; second < scenario.secondsOf(phase); second++) {
            long end = (limits.size() + 1) * SECOND;
            while (nextArrival < end) {
                time.advanceTo(nextArrival);
                timeOutWaiters();
                arrive(phase);
                nextArrival += (long) (arrivals.nextExponential() * SECOND * phase.burst() / phase.rate());
            }
            time.advanceTo(end);
            timeOutWaiters();
            limits.add(clients.stream()
                    .mapToInt(client -> client.limiter.stats().limit())
                    .sum());
        }
    }

    private void arrive(Phase phase) {
        int started = (int) Math.min(clients.size(), 1 + time.now() / BETWEEN_CLIENT_STARTS);
        for (int i = 0; i < phase.burst(); i++) {
            Call call = new Call(
                    clients.get(arrivals.nextInt(started)),
                    arrivals.nextDouble() < phase.detour().share() ? phase.detour() : null);
            if (call.detour == null) {
                result().countOffered(second);
            }
            if (call.enter()) {
                inLimiterQueues.add(call);
            }
        }
    }

    /** Does the work of the limiters' timers. It need only be done before anything else happens. */
    private void timeOutWaiters() {
        long expired = time.now() - scenario.queue().timeoutMillis() * MILLISECOND;
        while (!inLimiterQueues.isEmpty() && inLimiterQueues.element().arrivedAt <= expired) {
            inLimiterQueues.remove().timeOut();
        }
    }

    private void fillServers() {
        Phase phase = result().phase;
        while (busyServers < phase.servers() && !inBackendQueue.isEmpty()) {
            busyServers++;
            schedule(phase.work().nextNanos(durations), inBackendQueue.remove()::served);
        }
    }

    private PhaseResult result() {
        return results.get(results.size() - 1);
    }

    private void schedule(long inNanos, Runnable action) {
        time.schedule(inNanos, () -> {
            timeOutWaiters();
            action.run();
        });
    }

    private long patienceNanos() {
        return scenario.patienceMillis() * MILLISECOND;
    }

    private final class Client {
        final @Nullable Limit netflix = contender.newNetflixLimit();
        final ConcurrencyLimiter limiter;
        int running;

        Client(long clockOffset) {
            ConcurrencyLimiter.Builder settings =
                    scenario.queue().limiter(netflix == null ? Contender.CEILING : netflix.getLimit());
            if (contender == Contender.ADAPTIVE) {
                settings.adaptive(true).minConcurrent(scenario.floor());
            }
            limiter = VirtualTimeCall.build(settings, () -> time.now() + clockOffset);
            if (netflix != null) {
                netflix.notifyOnChange(limiter::setMaxConcurrent);
            }
        }
    }

    private final class Call extends VirtualTimeCall {
        final Client client;
        final Phase.@Nullable Detour detour;
        final long arrivedAt = time.now();
        final long number = arrived++;
        long startedAt;
        int runningAtStart;
        boolean ended;

        Call(Client client, Phase.@Nullable Detour detour) {
            super(client.limiter);
            this.client = client;
            this.detour = detour;
        }

        @Override
        protected void decided(boolean admitted) {
            if (admitted) {
                start();
            } else if (detour == null) {
                result().countRejected(second);
            }
        }

        private void start() {
            startedAt = time.now();
            runningAtStart = ++client.running;
            Phase phase = result().phase;
            if (detour != null) {
                schedule((long) (detour.millis() * MILLISECOND), () -> end(detour.ending()));
            } else if (phase.quirk() == Quirk.NEVER_QUEUES) {
                schedule(phase.work().nextNanos(new SplittableRandom(epoch + number)), () -> end(Ending.SUCCEEDED));
            } else if (phase.quirk() == Quirk.REFUSES_WHEN_BUSY && busyServers >= phase.servers()) {
                result().countRefused(second);
                schedule(REFUSAL_NANOS, () -> end(Ending.OVERLOADED));
            } else {
                if (phase.quirk() == Quirk.CALLERS_TIME_OUT) {
                    schedule(patienceNanos(), () -> end(Ending.FAILED));
                }
                inBackendQueue.add(this);
                fillServers();
            }
        }

        void served() {
            result().countAnswered(second, time.now() - arrivedAt);
            busyServers--;
            fillServers();
            end(result().phase.quirk() == Quirk.CALLERS_CANCEL ? Ending.FAILED : Ending.SUCCEEDED);
        }

        private void end(Ending ending) {
            if (ended) {
                return;
            }
            ended = true;
            client.running--;
            // As Netflix asks: a timeout or a 429 is a drop, and any other failure is no sample.
            boolean dropped = ending == Ending.OVERLOADED || time.now() - startedAt >= patienceNanos();
            if (client.netflix != null && (dropped || ending == Ending.SUCCEEDED)) {
                client.netflix.onSample(startedAt, time.now() - startedAt, runningAtStart, dropped);
            }
            leave(ending);
        }
    }
}
