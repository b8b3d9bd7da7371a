package consumer;

import io.github.concurrencylimiter.Rejection;
import io.github.concurrencylimiter.spring.ConcurrencyLimited;
import java.util.concurrent.CompletableFuture;
import org.springframework.scheduling.annotation.Async;
import org.springframework.stereotype.Service;

@Service
public class Orders {

    @ConcurrencyLimited(name = "order-service", fallbackMethod = "later")
    public String place(String item) {
        return "placed " + item;
    }

    private String later(String item, Rejection rejection) {
        return item + " later: " + rejection.reason();
    }

    @ConcurrencyLimited("order-service")
    public CompletableFuture<String> track(CompletableFuture<String> work) {
        return work;
    }

    @ConcurrencyLimited(name = "reports", key = "#tenant")
    public String report(String tenant) {
        return "report for " + tenant;
    }

    @Async("mail")
    public CompletableFuture<String> confirm(CompletableFuture<?> work) {
        work.join();
        return CompletableFuture.completedFuture(Thread.currentThread().getName());
    }
}
