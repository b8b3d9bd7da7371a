package io.github.concurrencylimiter.spring.method;

import static io.github.concurrencylimiter.spring.method.Apps.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import io.github.concurrencylimiter.CallContext;
import io.github.concurrencylimiter.ConcurrencyLimiter;
import io.github.concurrencylimiter.LimiterStats;
import io.github.concurrencylimiter.Permit;
import io.github.concurrencylimiter.Priority;
import io.github.concurrencylimiter.spring.LimiterRegistry;
import io.github.concurrencylimiter.spring.autoconfigure.ConcurrencyLimiterAutoConfiguration;
import io.github.concurrencylimiter.spring.autoconfigure.LimiterAspectAutoConfiguration;
import io.github.concurrencylimiter.spring.diagnostics.LimiterSetupException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.assertj.core.api.AbstractStringAssert;
import org.slf4j.LoggerFactory;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.aop.AopAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;

/**
 * Small applications with these limiters: {@code shut} rejects every call, {@code one} admits one and has no queue,
 * {@code queued} admits one and lets many wait, and {@code keyed} admits one for each key.
 */
public final class Apps {

    public static final Duration PATIENCE = Duration.ofSeconds(30);

    static final String[] SETTINGS = {
        "concurrency-limiter.instances.shut.max-concurrent=0",
        "concurrency-limiter.instances.one.max-concurrent=1",
        "concurrency-limiter.instances.queued.max-concurrent=1",
        "concurrency-limiter.instances.queued.queue-size=100000",
        "concurrency-limiter.instances.queued.queue-timeout=5m",
        "concurrency-limiter.instances.keyed.max-concurrent=4",
        "concurrency-limiter.instances.keyed.max-concurrent-per-key=1"
    };

    private Apps() {}

    public static ApplicationContextRunner with(Class<?>... beans) {
        ApplicationContextRunner runner = new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(
                        AopAutoConfiguration.class,
                        ConcurrencyLimiterAutoConfiguration.class,
                        LimiterAspectAutoConfiguration.class))
                .withPropertyValues(SETTINGS);
        return runner.withUserConfiguration(beans);
    }

    /** Runs the test, and then shows that nothing leaked. */
    public static void run(ApplicationContextRunner runner, Check check) {
        runner.run(context -> {
            assertThat(context).hasNotFailed();
            check.accept(context);
            context.getBean(LimiterRegistry.class).all().forEach(Apps::assertNothingLeaked);
        });
    }

    public static void assertNothingLeaked(ConcurrencyLimiter limiter) {
        awaitStats(
                limiter, stats -> assertThat(stats.running() + stats.waiting()).isZero());
        List<Permit> all = Stream.generate(() -> CallContext.empty()
                        .withPriority(Priority.HIGH)
                        .call(limiter::tryAcquire)
                        .orElseThrow())
                .limit(limiter.stats().limit())
                .toList();
        all.forEach(Permit::close);
    }

    /** The message of the mistake that stops the start. */
    public static AbstractStringAssert<?> assertMistake(ApplicationContextRunner runner) {
        List<String> messages = new ArrayList<>();
        runner.run(context -> {
            assertThat(context).hasFailed();
            Throwable failure = context.getStartupFailure();
            while (!(failure instanceof LimiterSetupException) && failure.getCause() != null) {
                failure = failure.getCause();
            }
            assertThat(failure).isInstanceOf(LimiterSetupException.class);
            messages.add(failure.getMessage());
        });
        return assertThat(messages.get(0));
    }

    /** What the application logs of its mistakes, when it starts in spite of them. */
    public static List<String> warningsOf(ApplicationContextRunner runner) {
        Logger logger = (Logger) LoggerFactory.getLogger(LimiterRegistry.class);
        ListAppender<ILoggingEvent> log = new ListAppender<>();
        log.start();
        logger.addAppender(log);
        try {
            runner.withPropertyValues("concurrency-limiter.strict=false")
                    .run(context -> assertThat(context).hasNotFailed());
        } finally {
            logger.detachAppender(log);
        }
        return log.list.stream()
                .filter(event -> event.getLevel().equals(Level.WARN))
                .map(ILoggingEvent::getFormattedMessage)
                .toList();
    }

    public static ApplicationContextRunner pointcut(
            ApplicationContextRunner runner, int index, String expression, String limiter) {
        String entry = "concurrency-limiter.pointcuts[" + index + "]";
        return runner.withPropertyValues(entry + ".expression=" + expression, entry + ".limiter=" + limiter);
    }

    public static ConcurrencyLimiter limiter(ApplicationContext context, String name) {
        return context.getBean(LimiterRegistry.class).get(name);
    }

    public static void awaitWaiting(ConcurrencyLimiter limiter, int waiting) {
        awaitStats(limiter, stats -> assertThat(stats.waiting()).isEqualTo(waiting));
    }

    public static void awaitStats(ConcurrencyLimiter limiter, Consumer<LimiterStats> assertion) {
        await().pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(2))
                .pollInSameThread()
                .dontCatchUncaughtExceptions()
                .atMost(PATIENCE)
                .untilAsserted(() -> assertion.accept(limiter.stats()));
    }

    public static <T> CompletableFuture<T> onNewThread(Callable<T> work) {
        CompletableFuture<T> result = new CompletableFuture<>();
        Thread thread = new Thread(() -> {
            try {
                result.complete(work.call());
            } catch (Throwable failure) {
                result.completeExceptionally(failure);
            }
        });
        thread.setDaemon(true);
        thread.start();
        return result;
    }

    public static <T> T get(Future<T> future) throws Exception {
        return future.get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
    }

    public interface Check {
        void accept(ApplicationContext context) throws Throwable;
    }
}
