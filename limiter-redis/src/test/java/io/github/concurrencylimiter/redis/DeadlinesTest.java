package io.github.concurrencylimiter.redis;

import static io.github.concurrencylimiter.redis.Fixtures.LONG_LEASE;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.redis.Deadlines.Deadline;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** What counts as hearing from Redis. The test moves the timer, and a command is missed at its ninth silent tick. */
class DeadlinesTest {

    private final Queue<Runnable> ticks = new ArrayDeque<>();
    private final List<String> timedOut = new ArrayList<>();
    private final Deadlines deadlines = new Deadlines(
            new ScheduledThreadPoolExecutor(0) {
                @Override
                public ScheduledFuture<?> schedule(Runnable tick, long delay, TimeUnit unit) {
                    ticks.add(tick);
                    return null;
                }
            },
            new Options(LONG_LEASE, Duration.ofSeconds(1), "prefix", false, "jvm"));

    private Deadline send(String command) {
        return deadlines.start("connection", () -> timedOut.add(command));
    }

    private void tick(int times) {
        for (int tick = 0; tick < times; tick++) {
            ticks.remove().run();
        }
    }

    @Test
    void answerGivesTheOtherCommandsMoreTime() {
        Deadline first = send("first");
        send("second");
        tick(8);

        first.answered();

        tick(8);
        assertThat(timedOut).isEmpty();
        tick(1);
        assertThat(timedOut).containsExactly("second");
    }

    @Test
    void commandThatEndsByItsTimeoutGivesThemNone() {
        Deadline first = send("first");
        tick(1);
        send("second");
        tick(8);

        // Link cancels it, and Lettuce reports that as it does an answer.
        first.answered();

        tick(1);
        assertThat(timedOut).containsExactly("first", "second");
        assertThat(ticks).isEmpty();
    }
}
