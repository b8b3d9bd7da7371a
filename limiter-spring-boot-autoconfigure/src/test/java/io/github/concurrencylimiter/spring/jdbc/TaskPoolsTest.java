package io.github.concurrencylimiter.spring.jdbc;

import static io.github.concurrencylimiter.fixtures.Eventually.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.concurrencylimiter.CallRejectedException;
import io.github.concurrencylimiter.spring.autoconfigure.ConcurrencyLimiterAutoConfiguration;
import io.github.concurrencylimiter.spring.autoconfigure.LimiterDataSourceAutoConfiguration;
import java.sql.Connection;
import java.time.Instant;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.task.TaskExecutionAutoConfiguration;
import org.springframework.boot.autoconfigure.task.TaskSchedulingAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.core.task.AsyncTaskExecutor;
import org.springframework.core.task.TaskDecorator;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

/** Pools of one thread, and a limit of one connection. */
class TaskPoolsTest {

    @EnableScheduling
    static class Scheduling {}

    private final ApplicationContextRunner runner = new ApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(
                    ConcurrencyLimiterAutoConfiguration.class,
                    LimiterDataSourceAutoConfiguration.class,
                    TaskExecutionAutoConfiguration.class,
                    TaskSchedulingAutoConfiguration.class))
            .withUserConfiguration(Scheduling.class)
            .withBean("dataSource", DataSource.class, () -> new DriverManagerDataSource("jdbc:h2:mem:"))
            .withPropertyValues(
                    "spring.task.execution.pool.core-size=1",
                    "concurrency-limiter.instances.db.max-concurrent=1",
                    "concurrency-limiter.data-sources[0].bean=dataSource",
                    "concurrency-limiter.data-sources[0].limiter=db");

    @ParameterizedTest
    @ValueSource(strings = {"applicationTaskExecutor", "taskScheduler"})
    void connectionThatATaskHandsOnIsNotLentToTheNext(String name) {
        AtomicInteger decorated = new AtomicInteger();
        TaskDecorator own = task -> () -> {
            decorated.incrementAndGet();
            task.run();
        };
        runner.withBean(TaskDecorator.class, () -> own).run(context -> {
            AsyncTaskExecutor pool = context.getBean(name, AsyncTaskExecutor.class);
            DataSource dataSource = context.getBean(DataSource.class);

            try (Connection handedOn = pool.submit(() -> {
                        Connection first = dataSource.getConnection();
                        dataSource.getConnection().close();
                        return first;
                    })
                    .get()) {
                assertThat(pool.submit(() -> dataSource.getConnection()))
                        .failsWithin(PATIENCE)
                        .withThrowableThat()
                        .withRootCauseInstanceOf(CallRejectedException.class);
            }

            assertThat(decorated).hasValue(2);
        });
    }

    @Test
    void schedulerThatRemovesCancelledTasksStillCan() {
        ThreadPoolTaskScheduler scheduler = new ThreadPoolTaskScheduler();
        scheduler.setRemoveOnCancelPolicy(true);
        runner.withBean(ThreadPoolTaskScheduler.class, () -> scheduler).run(context -> {
            scheduler.schedule(() -> {}, Instant.now().plusSeconds(3600)).cancel(false);

            assertThat(scheduler.getScheduledThreadPoolExecutor().getQueue()).isEmpty();
        });
    }

    static class ByPriority extends ThreadPoolTaskExecutor {
        private static final long serialVersionUID = 1;

        @Override
        protected BlockingQueue<Runnable> createQueue(int capacity) {
            return new PriorityBlockingQueue<>();
        }
    }

    record Ranked(int rank, CompletableFuture<Boolean> ran) implements Runnable, Comparable<Ranked> {
        @Override
        public void run() {
            ran.complete(true);
        }

        @Override
        public int compareTo(Ranked other) {
            return Integer.compare(rank, other.rank);
        }
    }

    @Test
    void poolThatSortsItsTasksStillCan() {
        runner.withBean(ByPriority.class).run(context -> {
            ByPriority pool = context.getBean(ByPriority.class);
            pool.getThreadPoolExecutor().prestartCoreThread();
            Ranked task = new Ranked(1, new CompletableFuture<>());

            pool.execute(task);

            assertThat(task.ran()).succeedsWithin(PATIENCE);
        });
    }
}
