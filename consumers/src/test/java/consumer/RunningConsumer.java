package consumer;

import static org.awaitility.Awaitility.await;

import io.github.concurrencylimiter.spring.LimiterRegistry;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ApplicationContext;

/** One application for all the tests, closed by Boot's shutdown hook. Boot's test support differs between 3 and 4. */
@Timeout(60)
public abstract class RunningConsumer {

    protected static final ApplicationContext application = SpringApplication.run(ConsumerApplication.class);
    protected static final LimiterRegistry limiters = application.getBean(LimiterRegistry.class);

    @AfterEach
    void leavesNothingRunningOrWaiting() {
        await().until(() -> limiters.all().stream()
                .allMatch(limiter -> limiter.stats().running() + limiter.stats().waiting() == 0));
    }
}
