from grader import mistake

mistake("mean", "This is the sum of the rows.", change={" / len(X)": ""})
mistake("mean", "This averages each row.", change={"axis=0) / len(X)": "axis=1) / X.shape[1]"})
mistake("variance", "This is divided by N-1.", change={"/ len(x)": "/ (len(x) - 1)"})
mistake("variance", "The mean is not subtracted.", change={"x - np.average(x)": "x"})
