package io.github.concurrencylimiter.spring.executors;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import io.github.concurrencylimiter.LimitedExecutor;
import io.github.concurrencylimiter.spring.autoconfigure.ConcurrencyLimiterAutoConfiguration;
import io.github.concurrencylimiter.spring.autoconfigure.LimiterExecutorsAutoConfiguration;
import io.github.concurrencylimiter.spring.redis.ShutdownOrder;
import jakarta.annotation.PreDestroy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.task.TaskExecutionAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ApplicationContext;
import org.springframework.context.support.DefaultLifecycleProcessor;
import org.springframework.scheduling.annotation.Async;
import org.springframework.scheduling.annotation.EnableAsync;
import org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor;

/** A configured executor outlasts whatever may still give it a task. */
class ClosingOrderTest {

    private final List<String> events = new CopyOnWriteArrayList<>();
    private final ApplicationContextRunner application = new ApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(
                    TaskExecutionAutoConfiguration.class,
                    ConcurrencyLimiterAutoConfiguration.class,
                    LimiterExecutorsAutoConfiguration.class))
            .withUserConfiguration(Mail.class)
            .withPropertyValues(
                    "concurrency-limiter.executors.mail.max-concurrent=1",
                    "concurrency-limiter.executors.mail.queue-size=5",
                    "concurrency-limiter.executors.audit.max-concurrent=1");

    @EnableAsync
    static class Mail {
        @Async("mail")
        void send(Runnable work) {
            work.run();
        }
    }

    record Farewell(Runnable lastWords) {
        @PreDestroy
        void leave() {
            lastWords.run();
        }
    }

    @Test
    void taskFromADestroyMethodRunsToItsEnd() {
        Runnable[] lastWords = new Runnable[1];
        application
                .withBean(Farewell.class, () -> new Farewell(() -> lastWords[0].run()))
                .run(context -> {
                    Mail mail = context.getBean(Mail.class);
                    LimitedExecutor executor = executor(context, "mail");
                    lastWords[0] = () -> mail.send(() -> {
                        await().until(executor::isShutdown);
                        events.add("sent");
                    });
                });

        assertThat(events).containsExactly("sent");
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void tasksFromADestroyMethodAreGivenUpAtSpringsTimeout(CapturedOutput log) {
        List<Future<?>> late = new ArrayList<>();
        Runnable[] lastWords = new Runnable[1];
        application
                .withPropertyValues("spring.lifecycle.timeout-per-shutdown-phase=100ms")
                .withBean(Farewell.class, () -> new Farewell(() -> lastWords[0].run()))
                .run(context -> {
                    LimitedExecutor mail = executor(context, "mail");
                    lastWords[0] = () -> {
                        late.add(mail.submit(() -> new CountDownLatch(1).await(1, TimeUnit.HOURS)));
                        late.add(mail.submit(() -> events.add("sent")));
                    };
                });

        assertThat(late.get(0))
                .failsWithin(Duration.ofSeconds(30))
                .withThrowableThat()
                .withCauseInstanceOf(InterruptedException.class);
        assertThat(late.get(1)).isCancelled();
        assertThat(log).contains("interrupted 1 running and dropped 1 queued");
    }

    @Test
    @EnabledForJreRange(min = JRE.JAVA_19)
    void closingTheBeanItselfAtALimitOfZeroDropsItsQueue() {
        application.run(context -> {
            LimitedExecutor mail = executor(context, "mail");
            mail.setMaxConcurrent(0);
            Future<?> queued = mail.submit(() -> events.add("sent"));

            assertTimeoutPreemptively(Duration.ofSeconds(30), ((AutoCloseable) mail)::close);

            assertThat(queued).isCancelled();
        });
    }

    @Test
    void taskFromBootsExecutorAsItDrainsRuns() {
        application
                .withPropertyValues(
                        "spring.task.execution.shutdown.await-termination=true",
                        "spring.task.execution.shutdown.await-termination-period=30s")
                .run(context -> {
                    ThreadPoolTaskExecutor boots = context.getBean(ThreadPoolTaskExecutor.class);
                    Mail mail = context.getBean(Mail.class);
                    boots.execute(() -> {
                        await().until(boots.getThreadPoolExecutor()::isShutdown);
                        mail.send(() -> events.add("sent"));
                    });
                });

        assertThat(events).containsExactly("sent");
    }

    @Test
    void acceptedTasksAndThoseThatTheySubmitEndBeforeAnyBeanIsDestroyed() {
        application
                .withBean(DisposableBean.class, () -> () -> events.add("database closed"))
                .run(context -> {
                    LimitedExecutor audit = executor(context, "audit");
                    Thread closing = Thread.currentThread();
                    context.getBean(Mail.class).send(() -> {
                        await().until(() -> isWaitingToStop(closing));
                        audit.execute(() -> {
                            await().until(() -> isWaitingToStop(closing));
                            events.add("audited");
                        });
                    });
                });

        assertThat(events).containsExactly("audited", "database closed");
    }

    @Test
    void beanThatClosesLastOutlastsTheExecutorsButNotWhatItNeeds() {
        Runnable[] lastWords = new Runnable[1];
        application
                .withBean(Farewell.class, () -> new Farewell(() -> lastWords[0].run()))
                .withBean("client", DisposableBean.class, () -> () -> events.add("client closed"))
                .withBean(
                        "store",
                        DisposableBean.class,
                        () -> () -> events.add("store closed"),
                        store -> store.setDependsOn("client"))
                .run(context -> {
                    LimitedExecutor executor = executor(context, "mail");
                    lastWords[0] = () -> executor.execute(() -> {
                        await().until(executor::isShutdown);
                        events.add("sent");
                    });
                    ShutdownOrder.closeLast(context.getBeanFactory(), "store");
                });

        assertThat(events).containsExactly("sent", "store closed", "client closed");
    }

    private static boolean isWaitingToStop(Thread closing) {
        return closing.getState() == Thread.State.TIMED_WAITING
                && List.of(closing.getStackTrace()).toString().contains(DefaultLifecycleProcessor.class.getName());
    }

    private static LimitedExecutor executor(ApplicationContext context, String name) {
        return context.getBean(name, LimitedExecutor.class);
    }
}
