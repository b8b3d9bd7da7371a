package io.github.concurrencylimiter.sample.shop;

import io.github.concurrencylimiter.sample.Work;
import io.github.concurrencylimiter.spring.ConcurrencyLimited;
import org.springframework.stereotype.Service;

/**
 * Both methods use one database, so they share one limiter. Neither names a priority: each call has that of its request's
 * route, so browsing gives way to checkouts.
 */
@Service
public class ShopService {

    @ConcurrencyLimited("database")
    public String browse(Work work) throws InterruptedException {
        work.perform();
        return "tea, coffee";
    }

    @ConcurrencyLimited("database")
    public String checkOut(Work work) throws InterruptedException {
        work.perform();
        return "paid";
    }
}
